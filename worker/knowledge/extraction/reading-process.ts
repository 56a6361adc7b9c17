// The process in which reader.ts has documents read. It ends when its parent does.
import { messageOf, TercetError } from "../../../core/common/errors.ts";
import { toRefusal } from "../../../core/jobs/refusal.ts";
import { type DocumentInput, type Draft, draftOf } from "../../../core/knowledge/documents/draft.ts";
import type { Refusal } from "../../../schemas/jobs/fields.ts";
import { armLifetimeGuard } from "../../jobs/processes/lifetime-guard.ts";
import { extract } from "./extract.ts";
import { damaged } from "./refusals.ts";

export type ReadingReply = { readonly draft: Draft } | { readonly refusal: Refusal };

armLifetimeGuard();
// PDF.js leaves promises behind when it gives up on a file.
process.on("unhandledRejection", () => {});
process.on("message", async (input: DocumentInput) => {
  process.send!(await read(input));
});

async function read(input: DocumentInput): Promise<ReadingReply> {
  try {
    return { draft: draftOf(await extract(input), input.name) };
  } catch (cause) {
    // Such as markup nested deeper than the stack.
    const error =
      cause instanceof TercetError ? cause : damaged(input.name, `it cannot be read (${messageOf(cause)})`);
    return { refusal: toRefusal(error, console.error) };
  }
}
