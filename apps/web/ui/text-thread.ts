import { decodeText } from "../../../core/common/decode-text.ts";
import { messageOf, TercetError } from "../../../core/common/errors.ts";
import { answerWith } from "../shell/thread-side.ts";

answerWith(async (file: File) => {
  const content = await file.arrayBuffer().catch((cause) => {
    const message = `${file.name} cannot be read (${messageOf(cause)}). Choose a file, not a folder.`;
    throw new TercetError("unreadable_file", message, { cause });
  });
  return decodeText(new Uint8Array(content), file.name).replace(/\r\n?/g, "\n");
});
