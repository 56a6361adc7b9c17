import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_MODELS } from "../../core/models/default-models.ts";

/** Those of the edge tier's model. */
const EDGE_SHAPE = { hidden_size: 384, num_hidden_layers: 12 } as const;

/**
 * The tier of a model that is named without one: `edge` for that tier's model and for a folder that holds
 * none larger, such as a fine-tuning or an export of it. Any other is `full`.
 */
export function tierOf(model: string): "edge" | "full" {
  if (model.replace(/@[^/]*$/, "") === DEFAULT_MODELS.edge.name) return "edge";
  try {
    const config = JSON.parse(readFileSync(join(model, "config.json"), "utf8").trim());
    return Object.entries(EDGE_SHAPE).every(([field, most]) => config[field] <= most) ? "edge" : "full";
  } catch {
    // A hub name, or a folder whose fault loading it will report.
    return "full";
  }
}
