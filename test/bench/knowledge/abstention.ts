// Fits the retrieval confidence on `fit`, and reports how often the shipped weights abstain on `check`.
// Usage: TERCET_DATA=DIR bun test/bench/knowledge/abstention.ts [--fit]
import { createRandom } from "../../../core/common/random.ts";
import { fitLogistic } from "../../../core/guard/calibration/logistic.ts";
import { resolveConfig } from "../../../core/guard/config/resolve-config.ts";
import { confidenceOf } from "../../../core/knowledge/search/confidence.ts";
import { knowledgeOf } from "./cached-models.ts";
import { cranfield, faithfulnessRows, mean, sentencesOf } from "./collections.ts";

const SIGNS = {
  default: ["overlap", "size", "cosine", "logit"],
  "no reranker": ["overlap", "size", "cosine"],
  "no embedder": ["overlap", "size", "logit"],
  "BM25 alone": ["overlap", "size"],
};
const { retrieval_abstention_threshold: threshold, nli_fact_retrieval_top_k: topK } = resolveConfig({});
const part = process.argv.includes("--fit") ? "fit" : "check";
const random = createRandom(0);

/** A source, with what a user might ask of it: the row's question, or the longest sentence of its answer. */
const rows = random.shuffle(faithfulnessRows(part)).map(({ set, group, source, prompt, response }) => ({
  set,
  id: group,
  text: source,
  query: set === "ragtruth-qa" ? prompt : sentencesOf(response).sort((a, b) => b.length - a.length)[0],
}));
const questions = rows.filter(({ set }) => set === "ragtruth-qa");
const snippets = rows.filter(({ set }) => set === "begin");
const aeronautics = cranfield();
const onAeronautics = aeronautics.queries.filter((query) => query.part === part);
const some = (list, count) => random.shuffle([...list]).slice(0, count);
/** Queries from other sets, since two rows of one set often share a subject. */
const besides = ({ set }) => some([...onAeronautics, ...rows.filter((row) => row.set !== set)], 1);

/** The question's source, cut to the one sentence that shares the most words with it. */
function asOneFact(row) {
  const words = new Set(row.query.toLowerCase().match(/\w+/g));
  const shared = (text) => new Set(text.toLowerCase().match(/\w+/g)).intersection(words).size;
  return { ...row, text: sentencesOf(row.text).sort((a, b) => shared(b) - shared(a))[0] };
}

const single = (row) => ({ documents: [row], on: [row], off: besides(row) });
const BASES = {
  "one fact": [...snippets.slice(0, 100), ...questions.slice(0, 60).map(asOneFact)].map(single),
  "one document": rows.slice(0, 60).map(single),
  "20 documents": [0, 20, 40].map((first) => {
    const documents = rows.slice(first, first + 20);
    return {
      documents,
      on: documents,
      off: some(
        questions.filter((row) => !documents.includes(row)),
        20,
      ),
    };
  }),
  "400 mixed documents": [{ documents: rows.slice(0, 400), on: rows.slice(0, 75), off: onAeronautics }],
  "1,400 abstracts": [
    { documents: aeronautics.documents, on: onAeronautics, off: [...some(questions, 40), ...some(rows, 35)] },
  ],
};

const cases = [];
for (const [base, trials] of Object.entries(BASES)) {
  for (const { documents, on, off } of trials) {
    const { searcher } = await knowledgeOf(documents);
    for (const [label, queries] of [off, on].entries()) {
      for (const { query } of queries)
        cases.push({ base, label, ...(await searcher.examine(query, { tenant: "default", topK })) });
    }
  }
}

function fit(names) {
  const columns = names.map((name) => ({
    values: Float32Array.from(cases, ({ signs }) => signs[name]),
    penalty: 0.0003,
    nonNegative: name !== "size",
  }));
  const labels = cases.map(({ label }) => label);
  const { bias, weights } = fitLogistic(columns, labels, new Float64Array(cases.length).fill(1));
  const entries = [["bias", bias], ...names.map((name, index) => [name, weights[index]])];
  return Object.fromEntries(entries.map(([name, value]) => [name, Number(value.toFixed(2))]));
}

/** How far confidence lies from the share of on-topic queries, in ten bins weighed by their size. */
function calibrationError(confidence) {
  const bins = Map.groupBy(cases, (one) => Math.floor(10 * confidence(one))).values();
  const gaps = bins.map((bin) => bin.length * Math.abs(mean(bin.map((one) => confidence(one) - one.label))));
  return gaps.reduce((sum, gap) => sum + gap) / cases.length;
}

const table = {};
for (const [configuration, names] of Object.entries(SIGNS)) {
  const fits = part === "fit" ? [fit(names)] : undefined;
  if (fits) console.log(`${JSON.stringify(fits[0])},`);
  const confidence = ({ signs }) =>
    confidenceOf(Object.fromEntries(names.map((name) => [name, signs[name]])), fits);
  for (const base of Object.keys(BASES)) {
    const [off, on] = [0, 1].map((label) => cases.filter((one) => one.base === base && one.label === label));
    const abstains = (list) =>
      `${(100 * mean(list.map((one) => Number(confidence(one) < threshold)))).toFixed(0)}%`;
    const row = `${base} (${on.length} each)`;
    table[row] = { ...table[row], [configuration]: `${abstains(off)} / ${abstains(on)}` };
  }
  const brier = mean(cases.map((one) => (confidence(one) - one.label) ** 2));
  table["Brier score"] = { ...table["Brier score"], [configuration]: brier.toFixed(3) };
  table["calibration error"] = {
    ...table["calibration error"],
    [configuration]: calibrationError(confidence).toFixed(3),
  };
}
console.log("Abstentions, off topic / on topic:");
console.table(table);
