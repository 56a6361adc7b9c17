import { messageOf } from "../../../../core/common/errors.ts";
import type { ThreadReply } from "../../shell/threads.ts";
import { compare, examine, type RegisterCall } from "./tasks.ts";

addEventListener("message", async ({ data: call }: MessageEvent<RegisterCall>) => {
  const working = "file" in call ? examine(call.file) : compare(call.before, call.after);
  const reply: ThreadReply<unknown> = await working.then(
    (value) => ({ value }),
    (error) => ({ refusal: messageOf(error) }),
  );
  postMessage(reply);
});
