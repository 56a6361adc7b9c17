import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createRandom } from "../../../core/common/random.ts";
import { auroc } from "../../../core/guard/evaluation/metrics.ts";

/** Each set of `faithfulness/<split>` under TERCET_DATA, in a seeded order, cut to `most` rows. */
export function readSets(split, most = Number.POSITIVE_INFINITY) {
  if (!process.env.TERCET_DATA) throw new Error("Set TERCET_DATA to the folder that holds faithfulness/.");
  const folder = join(process.env.TERCET_DATA, "faithfulness", split);
  return readdirSync(folder)
    .sort()
    .map((file) => {
      const random = createRandom(0);
      const rows = readFileSync(join(folder, file), "utf8")
        .trim()
        .split("\n")
        .map((line) => [random.uniform(), JSON.parse(line)]);
      return {
        name: file.replace(".jsonl", ""),
        rows: rows
          .sort(([a], [b]) => a - b)
          .slice(0, most)
          .map(([, row]) => row),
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

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
