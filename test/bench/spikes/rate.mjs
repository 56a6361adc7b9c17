// Tercet's side of speed.ts: trains on a spread of a root's recordings, and leaves the same ones in a folder
// for the peers. Prints each epoch's samples a second of CPU time.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSamples, makeContract, makeRecipe, train } from "../../../dist/apps/sdk/spikes.node.js";

const { root, folder, dtMs, nSteps, size, pool, recipe: changes } = JSON.parse(process.argv[2]);
const contract = await makeContract(root, { dtMs, nSteps });
const whole = await loadSamples(contract, root, "train");
const set = { ...whole, size, sample: (at) => whole.sample((at * 337) % whole.size) };
const recipe = makeRecipe(contract.manifest.dataset, changes);

const rates = [];
let mark = process.cpuUsage();
await train({
  recipe,
  data: { train: set, validation: { ...set, size: 1 } },
  onEpoch() {
    const { user, system } = process.cpuUsage(mark);
    rates.push(size / ((user + system) / 1e6));
    mark = process.cpuUsage();
  },
});
console.log(JSON.stringify(rates));

const samples = Array.from({ length: size }, (_, at) => set.sample(at));
const spikes = samples.flatMap(({ offsets, channels }, sample) => {
  let step = 0;
  return [...channels].flatMap((channel, at) => {
    while (offsets[step + 1] <= at) step++;
    return [sample, step, channel];
  });
});
const { width, height, polarities } = set.geometry;
const shape = { steps: nSteps, channels: width * height * polarities, pool, classes: set.classNames.length };
const run = { labels: samples.map(({ label }) => label), epochs: recipe.epochs, ...recipe.optimiser };
writeFileSync(join(folder, "spikes.u32"), Uint32Array.from(spikes));
writeFileSync(join(folder, "shape.json"), JSON.stringify({ ...shape, ...run }));
