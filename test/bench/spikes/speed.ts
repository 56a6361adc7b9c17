// Training samples a second of CPU time, against Python: one thread, the same network and the same samples.
// Each side's figure is its median epoch.
//   npm run build && TERCET_DATA=DIR bun test/bench/spikes/speed.ts [START_OF_A_ROW'S_NAME]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { table } from "../../../apps/cli/terminal.ts";
import { pythonWith } from "../peers.ts";
import { median } from "../statistics.ts";
import { PEER_PACKAGES, rootOf, timed } from "./measure.ts";

const LIF = { pool: 1, nSteps: 100, peers: ["SpikingJelly", "snnTorch"], recipe: { model: "lif" } };
const ADAPTIVE = {
  network: {
    layers: [
      { kind: "pool", size: 5 },
      { kind: "dense", units: 128, recurrent: true, neuron: { kind: "adlif" }, dropout: 0.15 },
    ],
    readout: { kind: "leaky" },
  },
  model: "lif",
  optimiser: { learning_rate: 0.01 },
};
const WORK = {
  "LIF 700-128-20, 100 steps": { ...LIF, root: rootOf("hd-spikes"), dtMs: 10 },
  "LIF 2312-128-10, 100 steps": { ...LIF, root: rootOf("nmnist-1100"), dtMs: 3 },
  "SE-adLIF 140-128-20, 250 steps": {
    root: rootOf("hd-spikes"),
    dtMs: 4,
    nSteps: 250,
    pool: 5,
    peers: ["PyTorch"],
    recipe: ADAPTIVE,
  },
};

const python = await pythonWith(PEER_PACKAGES);
const folder = mkdtempSync(join(tmpdir(), "tercet-bench-"));
const rateOf = async (command) => median((await timed(command)).result);
const rows = [["Work", "Peer", "Peer's rate", "Node", "Ratio", "Bun", "Ratio"]];
try {
  for (const [name, { peers, recipe, ...work }] of Object.entries(WORK)) {
    if (!name.startsWith(process.argv[2] ?? "")) continue;
    const job = JSON.stringify({ ...work, folder, size: 640, recipe: { ...recipe, epochs: 5 } });
    const ours = [];
    for (const runtime of [process.execPath, "node"])
      ours.unshift(await rateOf([runtime, join(import.meta.dir, "rate.mjs"), job]));
    for (const peer of peers) {
      const theirs = await rateOf([python, join(import.meta.dir, "peers.py"), peer, folder]);
      rows.push([
        name,
        peer,
        theirs.toFixed(0),
        ...ours.flatMap((rate) => [rate.toFixed(0), (rate / theirs).toFixed(1)]),
      ]);
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
console.log(table(rows, 2));
