import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { auroc } from "../../../core/guard/evaluation/metrics.ts";

/** Each set of `faithfulness/<split>` under TERCET_DATA, or every `step`th row of each. */
export function readSets(split, step = 1) {
  if (!process.env.TERCET_DATA) throw new Error("Set TERCET_DATA to the folder that holds faithfulness/.");
  const folder = join(process.env.TERCET_DATA, "faithfulness", split);
  return readdirSync(folder)
    .sort()
    .map((file) => {
      const lines = readFileSync(join(folder, file), "utf8").trim().split("\n");
      return {
        name: file.replace(".jsonl", ""),
        rows: lines.flatMap((line, at) => (at % step ? [] : JSON.parse(line))),
      };
    });
}

export const requestOf = ({ source, response, prompt }) => ({
  sources: [source].flat(),
  response,
  prompt: prompt?.trim() || undefined,
  caller: {},
});

/** An answer that cannot be judged counts as a toss-up, as in a review. */
export function aurocOf(rows, assessments) {
  const coherence = ({ status, unsupported }) => (status === "foreign_language" ? 0.5 : 1 - unsupported);
  return auroc(
    rows.map(({ label }, at) => ({ supported: label === 1, coherence: coherence(assessments[at]) })),
  );
}
