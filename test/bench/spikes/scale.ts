// Training time for each sample at the size of all of N-MNIST, made of hard links to real recordings.
//   npm run build && TERCET_DATA=DIR bun test/bench/spikes/scale.ts
import { linkSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { rootOf, tercet } from "./measure.ts";

const source = rootOf("nmnist-1100");
const originals = readdirSync(source, { recursive: true }).filter((path) => path.endsWith(".bin"));

for (const size of [5000, 70_000]) {
  const folder = mkdtempSync(join(dirname(source), "scale-"));
  const [root, out] = [join(folder, "root"), join(folder, "run")];
  try {
    for (let n = 0; n < size; n++) {
      const original = originals[n % originals.length];
      const digit = join(root, n % 7 === 0 ? "Test" : "Train", original.split("/")[1]);
      mkdirSync(digit, { recursive: true });
      linkSync(join(source, original), join(digit, `${n}.bin`));
    }
    // Both sizes take the same number of optimiser steps, since spikes thicken as a network learns.
    const epochs = 70_000 / size;
    const { result, cpu, wall, mebibytes } = await tercet(
      "train",
      "--root",
      root,
      "--out",
      out,
      "--model",
      "lif",
      "--epochs",
      `${epochs}`,
    );
    const micros = result.epochs.reduce((sum, epoch) => sum + 1e6 / epoch.samples_per_second, 0) / epochs;
    const checkpoint = statSync(join(out, "checkpoint.safetensors")).size / 2 ** 20;
    console.log(
      `${size} recordings: ${micros.toFixed(0)} µs a sample by the clock; in all ${cpu.toFixed(1)} s of CPU and ${wall.toFixed(1)} s by the clock; ` +
        `${mebibytes.toFixed(0)} MiB at most; a checkpoint of ${checkpoint.toFixed(1)} MiB`,
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
