// The web worker behind `BrowserScorer`. It is bundled with the core, and served beside the model.
import { messageOf, TercetError } from "../../../core/common/errors.ts";
import { type ConfigOptions, resolveConfig } from "../../../core/guard/config/resolve-config.ts";
import { CoherenceScorer } from "../../../core/guard/scoring/coherence-scorer.ts";
import type { ReviewRequest } from "../../../schemas/guard/review.ts";
import { loadBrowserModel } from "./browser-model.ts";
import type { Call, Method, Reply } from "./messages.ts";

const running = new Map<number, AbortController>();
let settings: ConfigOptions = {};
let scorer: CoherenceScorer | undefined;

const reply = (message: Reply): void => postMessage(message);

addEventListener("message", ({ data: call }: MessageEvent<Call>) => {
  if ("settings" in call) settings = call.settings;
  else if ("abort" in call) running.get(call.abort)?.abort();
  else void answer(call.id, call.method, call.input);
});

async function answer(id: number, method: Method, input: unknown): Promise<void> {
  const controller = new AbortController();
  running.set(id, controller);
  try {
    scorer ??= createScorer();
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

function createScorer(): CoherenceScorer {
  const config = resolveConfig(settings);
  if (config.tier === "lite") return new CoherenceScorer(config);
  if (config.tier === "full" || config.model !== undefined) {
    throw new TercetError(
      "invalid_config",
      "A browser runs the lite tier, or the edge tier on the model in its assets. Choose that with `tercet edge prepare --model`.",
    );
  }
  const folder = new URL(".", import.meta.url);
  return new CoherenceScorer({
    ...config,
    nli: () => loadBrowserModel(folder, config.runtime ?? "auto", (progress) => reply({ progress })),
  });
}
