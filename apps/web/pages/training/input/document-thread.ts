import { messageOf } from "../../../../../core/common/errors.ts";
import type { ThreadReply } from "../../../shell/threads.ts";
import { DOCUMENT_TASKS } from "./document-tasks.ts";
import type { DocumentCall } from "./read-document.ts";

addEventListener("message", async ({ data: { task, file, name } }: MessageEvent<DocumentCall>) => {
  const reply: ThreadReply<unknown> = await DOCUMENT_TASKS[task](file, name).then(
    (value) => ({ value }),
    (error) => ({ refusal: messageOf(error) }),
  );
  postMessage(reply);
});
