import { Decompress } from "fzstd";
import { joinChunks, viewOf } from "../../common/bytes.ts";

const SINGLE_SEGMENT = 0x20;

/** @throws Error when the frame is cut short, corrupt, or unpacks to more than `limit` bytes. */
export function decompressZstd(frame: Uint8Array, limit: number): Uint8Array {
  const tooLarge = (): Error => new RangeError("it unpacks to more than a packet may hold");
  if (windowBytes(frame) > limit) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  new Decompress((chunk) => {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    chunks.push(chunk);
  }).push(frame, true);
  return joinChunks(chunks);
}

/** What fzstd allocates on the header's word alone, before it has read a block. */
function windowBytes(frame: Uint8Array): number {
  const view = viewOf(frame);
  const descriptor = view.getUint8(4);
  if (!(descriptor & SINGLE_SEGMENT)) return 2 ** (10 + (view.getUint8(5) >> 3));
  const sizeField = descriptor >> 6;
  const at = 5 + [0, 1, 2, 4][descriptor & 3]!;
  if (sizeField < 2) return 2 ** 17;
  return sizeField === 2 ? view.getUint32(at, true) : Number(view.getBigUint64(at, true));
}
