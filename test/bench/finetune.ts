// Fine-tunes with the default settings on a training file, and reports on its test file.
// usage: bun test/bench/finetune.ts [DATA] [nli | a faithfulness set]...
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { table } from "../../apps/cli/terminal.ts";
import { finetuneNli } from "../../apps/sdk/guard.node.ts";

const [data = process.env.TERCET_DATA, ...named] = process.argv.slice(2);
if (!data) throw new Error("Name the data folder, or set TERCET_DATA.");
const cpuSeconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;

for (const set of named.length > 0 ? named : ["nli", "begin"]) {
  const [file, evalFile] = (
    set === "nli"
      ? ["nli/snli-cad-train", "nli/snli-cad-test"]
      : [`faithfulness/fit/${set}`, `faithfulness/check/${set}`]
  ).map((name) => join(data, `${name}.jsonl`));
  const out = mkdtempSync(join(tmpdir(), "tercet-finetune-"));
  const spent = {};
  let last = cpuSeconds();
  function onProgress({ stage }) {
    const now = cpuSeconds();
    spent[stage] = (spent[stage] ?? 0) + now - last;
    last = now;
  }
  const result = await finetuneNli(file, { evalFile, out, onProgress }).finally(() =>
    rmSync(out, { recursive: true }),
  );

  const figures = ["accuracy", "auroc", "balanced_accuracy", "calibration_error"];
  const line = (name) => [name, ...figures.map((figure) => result[name]?.[figure]?.toFixed(3) ?? "")];
  const stages = Object.entries(spent).map(([stage, seconds]) => `${stage} ${seconds.toFixed(0)}`);
  const total = Object.values(spent).reduce((sum, seconds) => sum + seconds);
  console.log(`${set}: ${JSON.stringify(result.rows)}, ${result.pairs} pairs, on ${result.settings.backend}`);
  console.log(table([["", ...figures], ...["before", "recalibrated", "after"].map(line)]));
  console.log(`CPU ${total.toFixed(0)} s (${stages.join(", ")}); wall ${result.seconds} s\n`);
}
