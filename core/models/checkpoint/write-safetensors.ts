import { bytesOf } from "../../common/bytes.ts";

const ALIGNMENT = 8;

export interface NamedTensor {
  readonly name: string;
  readonly shape: readonly number[];
  readonly values: Float32Array | Uint8Array;
}

/** A safetensors file with these tensors in this order. Put bytes after floats, to keep the floats aligned. */
export function encodeSafetensors(
  tensors: readonly NamedTensor[],
  metadata?: Readonly<Record<string, string>>,
): Uint8Array {
  let size = 0;
  const entries = tensors.map(({ name, shape, values }) => {
    const data_offsets = [size, size + values.byteLength];
    size += values.byteLength;
    return [name, { dtype: values instanceof Float32Array ? "F32" : "U8", shape, data_offsets }];
  });
  const header = new TextEncoder().encode(
    JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }),
  );
  const headerLength = Math.ceil(header.length / ALIGNMENT) * ALIGNMENT;
  const file = new Uint8Array(8 + headerLength + size);
  new DataView(file.buffer).setBigUint64(0, BigInt(headerLength), true);
  file.fill(" ".charCodeAt(0), 8, 8 + headerLength).set(header, 8);
  let at = 8 + headerLength;
  for (const { values } of tensors) {
    file.set(bytesOf(values), at);
    at += values.byteLength;
  }
  return file;
}
