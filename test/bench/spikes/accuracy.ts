// The default recipes on the test splits, with each run's time and peak memory.
//   npm run build && TERCET_DATA=DIR bun test/bench/spikes/accuracy.ts [ROOT_NAME...]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rootOf, tercet } from "./measure.ts";

const SEEDS = [0, 1, 2];
const names =
  process.argv.length > 2 ? process.argv.slice(2) : ["nmnist-1100", "nmnist-digits0to7-4800", "hd-spikes"];
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const folder = mkdtempSync(join(tmpdir(), "tercet-bench-"));
try {
  for (const name of names) {
    const root = rootOf(name);
    for (const seed of SEEDS) {
      const out = join(folder, name, `seed-${seed}`);
      const { result, cpu, wall, mebibytes } = await tercet(
        "train",
        "--root",
        root,
        "--out",
        out,
        "--seed",
        `${seed}`,
      );
      const cost = `${cpu.toFixed(1)} s of CPU, ${wall.toFixed(1)} s by the clock, ${mebibytes.toFixed(0)} MiB`;
      console.log(
        `${name}, seed ${seed}: ${percent(result.best_val_accuracy)} on validation at epoch ${result.best_epoch}; ${cost}`,
      );
    }
    const { result } = await tercet("evaluate", join(folder, name), "--root", root, "--split", "test");
    console.log(
      `${name}, test: ${result.runs.map((run) => percent(run.accuracy)).join(", ")}; mean ${percent(result.accuracy)}`,
    );
  }
} finally {
  rmSync(folder, { recursive: true });
}
