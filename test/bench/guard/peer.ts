// The full tier beside director-ai, in CPU time on one thread, with the same model.
//   TERCET_DATA=DIR bun test/bench/guard/peer.ts [rows per set] [sets]
import { join } from "node:path";
import { CoherenceScorer } from "../../../core/guard/scoring/coherence-scorer.ts";
import { DEFAULT_MODELS } from "../../../core/models/default-models.ts";
import { run } from "../../support/cli.ts";
import { pythonWith } from "../peers.ts";
import { cpuMs, faithfulnessSets, tierNli } from "./data.ts";

const python = await pythonWith(["director-ai", "torch", "transformers"]);
const scorer = new CoherenceScorer({ tier: "full", nli: await tierNli("full"), cache_size: 0 });
await scorer.review({ source: "The model loads.", response: "It loads." });

for (const { name, rows: all } of faithfulnessSets("check")) {
  if (!(process.argv[3] ?? "qags,summedits,ragtruth-qa").split(",").includes(name)) continue;
  const rows = all
    .slice(0, Number(process.argv[2] ?? 10))
    .map(({ prompt, source, response }) => ({ prompt, source, response }));
  const ours = await cpuMs(async () => {
    for (const row of rows) await scorer.review(row);
  });
  const peer = await run(
    [python, join(import.meta.dir, "director.py"), DEFAULT_MODELS.full.name, DEFAULT_MODELS.full.revision],
    {
      stdin: JSON.stringify(rows),
      env: { OMP_NUM_THREADS: "1" },
    },
  );
  if (peer.code !== 0) throw new Error(peer.stderr);
  const theirs = JSON.parse(peer.stdout.trim().split("\n").at(-1)).reduce((sum, { ms }) => sum + ms, 0);
  const perRow = (ms) => (ms / rows.length).toFixed(0);
  console.log(
    `${name}: ${perRow(ours)} ms a row, director-ai ${perRow(theirs)} ms: ${(theirs / ours).toFixed(1)} times`,
  );
}
