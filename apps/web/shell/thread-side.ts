import { messageOf } from "../../../core/common/errors.ts";

export type ThreadReply<Value> = { readonly value: Value } | { readonly refusal: string };

/** Makes this web worker answer `askThread`. */
export function answerWith<Call>(work: (call: Call) => Promise<unknown>): void {
  addEventListener("message", async ({ data }: MessageEvent<Call>) => {
    const reply: ThreadReply<unknown> = await work(data).then(
      (value) => ({ value }),
      (error) => ({ refusal: messageOf(error) }),
    );
    postMessage(reply);
  });
}
