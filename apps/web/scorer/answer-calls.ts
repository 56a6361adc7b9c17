import { messageOf, TercetError } from "../../../core/common/errors.ts";
import { type ConfigOptions, resolveConfig } from "../../../core/guard/config/resolve-config.ts";
import type { CoherenceScorer } from "../../../core/guard/scoring/coherence-scorer.ts";
import type { GuardConfig } from "../../../schemas/guard/config.ts";
import type { ReviewRequest } from "../../../schemas/guard/review.ts";
import type { Call, Method, Reply } from "./messages.ts";

export const reply = (message: Reply): void => postMessage(message);

/** Makes this web worker answer a `WorkerLink`, with a scorer that is made at the first call. */
export function answerCalls(createScorer: (config: GuardConfig) => CoherenceScorer): void {
  const running = new Map<number, AbortController>();
  let settings: ConfigOptions = {};
  let scorer: CoherenceScorer | undefined;

  addEventListener("message", ({ data: call }: MessageEvent<Call>) => {
    if ("settings" in call) settings = call.settings;
    else if ("abort" in call) running.get(call.abort)?.abort();
    else void answer(call.id, call.method, call.input);
  });

  async function answer(id: number, method: Method, input: unknown): Promise<void> {
    const controller = new AbortController();
    running.set(id, controller);
    try {
      scorer ??= createScorer(resolveConfig(settings));
      const result =
        method === "load"
          ? await scorer.load().then(() => scorer?.status)
          : await scorer[method](input as ReviewRequest & ReviewRequest[], { signal: controller.signal });
      reply({ id, result });
    } catch (error) {
      const known = error instanceof TercetError && { code: error.code, kind: error.kind };
      reply({ id, error: { message: messageOf(error), ...known } });
    } finally {
      running.delete(id);
    }
  }
}
