import { decodeText } from "../../../core/common/decode-text.ts";
import { messageOf, TercetError } from "../../../core/common/errors.ts";
import { formatBytes } from "../../../core/common/format.ts";

/** A chosen file's text, in whichever encoding it was saved. */
export async function readTextFile(file: File, maxBytes: number): Promise<string> {
  if (file.size > maxBytes) {
    const message = `${file.name} is ${formatBytes(file.size)}, and the limit is ${formatBytes(maxBytes)}. Choose a smaller file.`;
    throw new TercetError("file_too_large", message, { kind: "too_large" });
  }
  const content = await file.arrayBuffer().catch((cause) => {
    const message = `${file.name} cannot be read (${messageOf(cause)}). Choose a file, not a folder.`;
    throw new TercetError("unreadable_file", message, { cause });
  });
  return decodeText(new Uint8Array(content), file.name);
}

/** Hands the user a file to keep. */
export function saveFile(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
