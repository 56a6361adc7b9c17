// A `lite` review without a source: its cost and its evidence, beside the same with every search reranked.
// Usage: TERCET_DATA=DIR bun test/bench/knowledge/review.ts [ANSWERS]
import { createRandom } from "../../../core/common/random.ts";
import { resolveConfig } from "../../../core/guard/config/resolve-config.ts";
import { CoherenceScorer } from "../../../core/guard/scoring/coherence-scorer.ts";
import { KnowledgeBase } from "../../../core/knowledge/knowledge-base.ts";
import { localSearchModels } from "../../../worker/knowledge/search/local-models.ts";
import { cpuMs } from "../guard/data.ts";
import { embedder, knowledgeOf, reranker } from "./cached-models.ts";
import { faithfulnessRows, mean, sentencesOf } from "./collections.ts";

const ANSWERS = Number(process.argv[2] ?? 40);
const DOCUMENTS = 400;
/** These run on the models themselves, and the rest on their remembered answers. */
const TIMED = 10;
const held = createRandom(0).shuffle(faithfulnessRows("check")).slice(0, DOCUMENTS);
const { store } = await knowledgeOf(held.map(({ group, source }) => ({ id: group, text: source })));
const answers = held.filter(({ response }) => sentencesOf(response).length > 2).slice(0, ANSWERS);
const requestOf = ({ set, prompt, response }) => ({
  response,
  prompt: set === "ragtruth-qa" ? prompt : null,
});

function reviewerOf(models, overrides) {
  const knowledge = new KnowledgeBase({ models }, { store });
  const retriever = {
    isEmpty: (tenant) => knowledge.isEmpty(tenant),
    retrieve: (query, options) => knowledge.retrieve(query, { ...options, ...overrides }),
  };
  const scorer = new CoherenceScorer({ tier: "lite", retriever });
  return (row) => scorer.review(requestOf(row));
}

async function each(list, work) {
  const results = [];
  for (const item of list) results.push(await work(item));
  return results;
}

const real = localSearchModels(resolveConfig({ threads: 1 }));
const table = {};
const outcomes = [];
for (const [name, overrides] of Object.entries({ "every search reranked": { rough: false }, default: {} })) {
  const review = reviewerOf({ embedder, reranker }, overrides);
  const results = await each(answers, review);
  outcomes.push(results.map(({ outcome }) => outcome));
  const timed = reviewerOf(real, overrides);
  await timed({ response: "It warms the models and the index." });
  const isCitedRightly = results.flatMap(({ evidence }, at) =>
    evidence.attributions.map(({ doc_id }) => Number(doc_id === answers[at].group)),
  );
  const figures = {
    "CPU ms": mean(await each(answers.slice(0, TIMED), (row) => cpuMs(() => timed(row)))),
    "claims citing their source": mean(isCitedRightly),
    "same verdict": mean(results.map(({ outcome }, at) => Number(outcome === outcomes[0][at]))),
    abstains: mean(results.map(({ outcome }) => Number(outcome === "abstained"))),
  };
  table[name] = Object.fromEntries(Object.entries(figures).map(([key, value]) => [key, value.toFixed(3)]));
}
console.log(`${answers.length} answers, ${(await store.state("default")).chunks} chunks`);
console.table(table);
