// CPU time to stream 1 MB of awkward text, against a quarter as much: linear is 4, quadratic 16.
//   bun test/bench/streams/linear-time.ts
// It times all of the kernel but the scorer, whose cost for a sentence is bounded by the context that it gets.
import { HaltMonitor } from "../../../apps/sdk/guard.ts";
import { cpuMs } from "../guard/data.ts";

const UNITS = [
  "The line opened in 2019. ",
  "a",
  " ",
  "\n",
  ".",
  ". ",
  "A. ",
  '." a',
  "[1] ",
  "a,\n",
  "| a ",
  "```\n",
  "。",
];
const SIZE = 2 ** 20;
const PIECE = 16;
const scorer = { review: async () => ({ outcome: "no_claims", approved: true, coherence: 1, tier: "lite" }) };

async function stream(text) {
  const monitor = new HaltMonitor({ scorer });
  for (let at = 0; at < text.length; at += PIECE) await monitor.ingestToken(text.slice(at, at + PIECE));
  await monitor.finish();
}

const rows = {};
for (const unit of UNITS) {
  const timeOf = (size) => cpuMs(() => stream(unit.repeat(size / unit.length)));
  const [quarter, whole] = [await timeOf(SIZE / 4), await timeOf(SIZE)];
  rows[JSON.stringify(unit)] = { seconds: (whole / 1000).toFixed(2), growth: (whole / quarter).toFixed(1) };
}
console.table(rows);
