// From N-MNIST files to a model trained for five epochs, as whole processes with empty caches.
//   npm run build && TERCET_DATA=DIR bun test/bench/spikes/files-to-model.ts [ROOT_NAME]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pythonWith } from "../peers.ts";
import { PEER_PACKAGES, rootOf, tercet, timed } from "./measure.ts";

const root = rootOf(process.argv[2] ?? "nmnist-digits0to7-4800");
const python = await pythonWith(PEER_PACKAGES);
const folder = mkdtempSync(join(tmpdir(), "tercet-bench-"));
try {
  const flags = "--model lif --epochs 5 --timesteps 100 --dt-ms 3".split(" ");
  const ours = await tercet("train", "--root", root, "--out", join(folder, "run"), ...flags);
  const theirs = await timed([python, join(import.meta.dir, "files_to_model.py"), root, folder]);
  const line = (name, { cpu, wall }, { val_accuracy }) =>
    `${name}: ${cpu.toFixed(1)} s of CPU, ${wall.toFixed(1)} s by the clock, ${(100 * val_accuracy).toFixed(1)}% on validation`;
  console.log(line("Tercet", ours, ours.result.epochs.at(-1)));
  console.log(line("tonic and snnTorch", theirs, theirs.result));
  console.log(
    `Ratio: ${(theirs.cpu / ours.cpu).toFixed(1)} by CPU, ${(theirs.wall / ours.wall).toFixed(1)} by the clock`,
  );
} finally {
  rmSync(folder, { recursive: true });
}
