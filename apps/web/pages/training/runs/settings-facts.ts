import type { RunHistory } from "../../../../../schemas/jobs/monitor.ts";
import { whole } from "../format.ts";
import { typedWidths } from "../workspace/settings.ts";
import type { Run } from "./run.ts";

/** What a run was asked for, and what the server settled on once it is known. */
export function settingsFacts(
  { config }: Run,
  settled: Pick<RunHistory, "recipe" | "parameters"> | undefined,
): [name: string, value: string | undefined][] {
  const { recipe, parameters } = settled ?? {};
  return [
    ["Model", recipe?.model],
    ["Hidden layers", typedWidths(config.hidden)],
    ["Parameters", parameters === undefined ? undefined : whole(parameters)],
    ["Batch size", whole(config.batch_size)],
    ["Timesteps", `${config.timesteps}${recipe?.dt_ms ? ` of ${recipe.dt_ms} ms` : ""}`],
    ["Learning rate", recipe && String(recipe.optimiser.learning_rate)],
    ["Seed", String(config.seed)],
    ["Max gradient norm", config.max_grad_norm === 0 ? "0, no clipping" : String(config.max_grad_norm)],
    ["Backend", recipe?.backend],
  ];
}
