// Replays the RAGTruth answers of check/ as streams of tokens, under the default settings.
//   TERCET_DATA=... bun test/bench/streams/replay.ts lite|edge|full
import { CoherenceScorer, HaltMonitor } from "../../../apps/sdk/guard.ts";
import { cachedNli } from "../guard/data.ts";
import { percent, plainFalsehoods, ragtruth, tokensOf } from "./data.ts";

const tier = process.argv[2] ?? "lite";
const scorer = new CoherenceScorer({ tier, nli: await cachedNli(tier) });

async function replay({ source, prompt, response }, policy) {
  const verdicts = [];
  const onVerdict = (verdict) => verdicts.push(verdict);
  const monitor = new HaltMonitor({
    scorer,
    source,
    prompt,
    policy,
    sentence_timeout_ms: 600_000,
    onVerdict,
  });
  const released = (await Array.fromAsync(monitor.stream(tokensOf(response)))).join("");
  return { released, verdicts, halted: monitor.checkHalt() !== null };
}

const rows = ragtruth("check");
const [supported, unsupported, spans, falsehoods] = [[], [], [], []];
for (const row of rows) {
  const halt = await replay(row, "halt");
  (row.label === 1 ? supported : unsupported).push(halt);
  if (row.label === 1) continue;
  const shown = (await replay(row, "drop")).verdicts.filter(({ action }) => action !== "withheld");
  // A span counts as withheld only if the reader sees none of it.
  for (const span of row.unsupported_spans.map((text) => text.trim())) {
    const start = row.response.indexOf(span);
    const drop = !shown.some((verdict) => verdict.start < start + span.length && verdict.end > start);
    spans.push({ halt: halt.released.length <= start, drop });
  }
}
for (const row of plainFalsehoods(rows, 60)) falsehoods.push((await replay(row, "drop")).verdicts.at(-1));

console.table({
  [`${supported.length} supported answers, interrupted`]: percent(supported, ({ halted }) => halted),
  [`${unsupported.length} unsupported answers, halted`]: percent(unsupported, ({ halted }) => halted),
  [`${spans.length} unsupported spans, withheld by halt`]: percent(spans, ({ halt }) => halt),
  [`${spans.length} unsupported spans, withheld by drop`]: percent(spans, ({ drop }) => drop),
  [`${falsehoods.length} plain falsehoods, rejected`]: percent(falsehoods, ({ approved }) => !approved),
});
