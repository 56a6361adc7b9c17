// CPU time to cut and to guard 1 MB of awkward text, against a quarter as much: linear is 4, quadratic 16.
//   bun test/bench/streams/linear-time.ts [CHARACTERS]
import { HaltMonitor } from "../../../core/guard/streaming/halt-monitor.ts";
import { SentenceCutter } from "../../../core/guard/streaming/sentence-cutter.ts";

const UNITS = [
  "The line opened in 2019. ",
  "a",
  " ",
  "\n",
  ".",
  ". ",
  "Dr. ",
  "A. ",
  '." a',
  "[1] ",
  "a,\n",
  "| a ",
  "|\n",
  "```\n",
  "。",
  "*_ ",
  "1. ",
];
const SIZE = Number(process.argv[2] ?? 2 ** 20);
const PIECE = 16;

async function seconds(work, text) {
  const before = process.cpuUsage();
  await work(text);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

function cut(text) {
  const cutter = new SentenceCutter();
  for (let at = 0; at < text.length; at += PIECE) cutter.push(text.slice(at, at + PIECE));
  cutter.flush();
}

/** All of the kernel but the scorer, whose cost for a sentence is bounded by the context that it is given. */
async function guard(text) {
  const verdict = { outcome: "no_claims", approved: true, coherence: 1, tier: "lite" };
  const monitor = new HaltMonitor({ scorer: { review: async () => verdict } });
  for (let at = 0; at < text.length; at += 256) await monitor.ingestToken(text.slice(at, at + 256));
  await monitor.finish();
}

const rows = [];
for (const unit of UNITS) {
  const row = { text: JSON.stringify(unit) };
  for (const [name, work] of Object.entries({ cut, guard })) {
    const [quarter, whole] = [
      await seconds(work, unit.repeat(SIZE / 4 / unit.length)),
      await seconds(work, unit.repeat(SIZE / unit.length)),
    ];
    Object.assign(row, { [`${name} s`]: whole.toFixed(2), [`${name} growth`]: (whole / quarter).toFixed(1) });
  }
  rows.push(row);
}
console.table(rows);
