// CPU milliseconds for one NLI pair on one thread, tokenising included, against PyTorch in float32.
// The two take turns on each pair, so that both meet the same load on the machine.
//   TERCET_DATA=DIR bun test/bench/models/pair-speed.ts [pairs per set]
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { DEFAULT_MODELS } from "../../../core/models/default-models.ts";
import { loadClassifier } from "../../../worker/models/load-classifier.ts";
import { classifyTexts } from "../../models/support.ts";
import { pythonWith } from "../peers.ts";
import { realPairs } from "./real-pairs.ts";

const pairs = realPairs(Number(process.argv[2] ?? 5));
const python = await pythonWith(["torch", "transformers"]);

function startPytorch({ name, revision }) {
  const peer = spawn(python, [join(import.meta.dir, "pair-speed.py"), name, revision], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const answers = createInterface(peer.stdout)[Symbol.asyncIterator]();
  return {
    async time(pair) {
      peer.stdin.write(`${JSON.stringify(pair)}\n`);
      return Number((await answers.next()).value);
    },
    stop: () => peer.stdin.end(),
  };
}

async function startTercet({ name }, precision, runtime) {
  const classifier = await loadClassifier({ model: name, precision, runtime, threads: 1 });
  return {
    async time(pair) {
      const before = process.cpuUsage();
      await classifyTexts(classifier, [pair]);
      const { user, system } = process.cpuUsage(before);
      return (user + system) / 1000;
    },
    stop: classifier.dispose,
  };
}

for (const model of Object.values(DEFAULT_MODELS)) {
  const runners = {
    "PyTorch float32": startPytorch(model),
    "native int8": await startTercet(model, "int8", "native-cpu"),
    "native float32": await startTercet(model, "float32", "native-cpu"),
    "WASM int8": await startTercet(model, "int8", "wasm"),
  };
  const means = Object.fromEntries(Object.keys(runners).map((name) => [name, 0]));
  for (const runner of Object.values(runners))
    for (const warmUp of pairs.slice(0, 3)) await runner.time(warmUp);
  for (const pair of pairs) {
    for (const [name, runner] of Object.entries(runners))
      means[name] += (await runner.time(pair)) / pairs.length;
  }
  for (const runner of Object.values(runners)) await runner.stop();
  console.log(`${model.name}, ${pairs.length} pairs`);
  console.table(
    Object.entries(means).map(([runner, ms]) => ({
      runner,
      ms: ms.toFixed(1),
      speed: `${(means["PyTorch float32"] / ms).toFixed(2)}x`,
    })),
  );
}
