// The delay that the guard adds to RAGTruth answers that arrive at 50 tokens a second.
//   TERCET_DATA=... bun test/bench/streams/delay.ts lite|edge|full [ANSWERS]
// It measures the CPU time of each real check, on one thread, and lays those times along the tokens'
// schedule. That is the delay on a free core, and other load on the machine does not bend it.
import { CoherenceScorer, HaltMonitor } from "../../../apps/sdk/guard.ts";
import { cpuMs, tierNli } from "../guard/data.ts";
import { ragtruth, tokensOf } from "./data.ts";

const TOKEN_MS = 20;
const [tier = "lite", count = "30"] = process.argv.slice(2);
const scorer = new CoherenceScorer({ tier, nli: await tierNli(tier), cache_size: 0 });

/** For each sentence: the CPU that it took, and how long after its last token it was released. */
async function timeAnswer({ source, prompt, response }) {
  const tokens = tokensOf(response);
  let length = 0;
  const ends = tokens.map((token) => (length += token.length));
  const decided = [];
  const monitor = new HaltMonitor({
    scorer,
    source,
    prompt,
    policy: "annotate",
    onVerdict: (verdict) => decided.push(verdict),
  });
  const sentences = [];
  let [clock, cpu] = [0, 0];
  for (const [at, token] of tokens.entries()) {
    const spent = await cpuMs(async () => {
      await monitor.ingestToken(token);
      if (at === tokens.length - 1) await monitor.finish();
    });
    clock = Math.max(clock, at * TOKEN_MS) + spent;
    cpu += spent;
    for (const { end } of decided.splice(0)) {
      sentences.push({ cpu, delay: clock - ends.findIndex((each) => each >= end) * TOKEN_MS });
      cpu = 0;
    }
  }
  return { sentences, duration: (tokens.length - 1) * TOKEN_MS, end: clock };
}

const rows = ragtruth("check");
for (const row of ragtruth("fit").slice(0, tier === "lite" ? 30 : 1)) await timeAnswer(row);
const answers = [];
for (let at = 0; at < Number(count); at++)
  answers.push(await timeAnswer(rows[Math.floor((at * rows.length) / count)]));

const sum = (values) => values.reduce((total, value) => total + value, 0);
function spread(values) {
  const at = (share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))].toFixed(1);
  return { median: at(0.5), mean: (sum(values) / values.length).toFixed(1), p95: at(0.95) };
}
const sentences = answers.flatMap((answer) => answer.sentences);
console.log(`${tier}: ${answers.length} answers, ${sentences.length} sentences; milliseconds`);
console.table({
  "CPU for a sentence": spread(sentences.map(({ cpu }) => cpu)),
  "First sentence, after its last token": spread(answers.map((answer) => answer.sentences[0].delay)),
  "Whole answer, after its last token": spread(answers.map(({ end, duration }) => end - duration)),
});
const load = sum(sentences.map(({ cpu }) => cpu)) / sum(answers.map(({ duration }) => duration));
console.log(`Checking takes ${(100 * load).toFixed(1)}% of the time that writing does.`);
