// The search with its real models.
import { describe, expect, spyOn, test } from "bun:test";
import { resolveConfig } from "../../core/guard/config/resolve-config.ts";
import { CoherenceScorer } from "../../core/guard/scoring/coherence-scorer.ts";
import { GroundTruthStore } from "../../core/knowledge/ground-truth-store.ts";
import { KnowledgeBase } from "../../core/knowledge/knowledge-base.ts";
import { dot } from "../../core/knowledge/search/vectors.ts";
import { withFacts } from "../../core/knowledge/with-facts.ts";
import { localSearchModels } from "../../worker/knowledge/search/local-models.ts";

const FACTS = {
  refunds: "Refunds are paid within 14 days of a return.",
  parking: "Visitors may leave their cars in the garage under the east wing.",
  pets: "Dogs must be kept on a lead in the garden.",
  hours: "The library opens at nine and closes at six.",
  lamp: "Part KB-4017 is the bulb for the reading lamp.",
  fan: "Part KB-4071 is the blade for the ceiling fan.",
};
const THRESHOLD = resolveConfig({}).retrieval_abstention_threshold;

const modelsOf = (settings = {}) => localSearchModels(resolveConfig({ threads: 1, ...settings }));
const best = async (knowledge, query) => (await knowledge.search(query)).results[0]?.doc_id;

async function knowledgeOf(facts, settings = {}, options = {}) {
  const knowledge = new KnowledgeBase({ models: modelsOf(settings), ...options });
  for (const [id, text] of Object.entries(facts)) await knowledge.addFact(id, text);
  return knowledge;
}

describe.each([
  ["by default", {}],
  ["without the reranker", { reranker_enabled: false }],
  ["with late interaction", { reranker_enabled: false, late_interaction: true }],
])("%s", (_, settings) => {
  test("a fact is found by its meaning, and a part by its code", async () => {
    const knowledge = await knowledgeOf(FACTS, settings);
    expect(await best(knowledge, "When do I get my money back?")).toBe("refunds");
    expect(await best(knowledge, "Where can I park?")).toBe("parking");
    expect(await best(knowledge, "kb4071")).toBe("fan");
    expect(await best(knowledge, "What is KB-4017?")).toBe("lamp");
  });

  test.each([[{ refunds: FACTS.refunds }], [FACTS]])(
    "it is confident on its topic alone (%#)",
    async (facts) => {
      const knowledge = await knowledgeOf(facts, settings);
      const isSure = async (query) => (await knowledge.search(query)).confidence >= THRESHOLD;
      for (const query of [
        "How long do refunds take?",
        "When do I get my money back?",
        "Refunds take 90 days.",
      ])
        expect([query, await isSure(query)]).toEqual([query, true]);
      for (const query of [
        "Who painted the Mona Lisa?",
        "Jupiter has dozens of moons.",
        "How do I bake bread?",
      ])
        expect([query, await isSure(query)]).toEqual([query, false]);
    },
  );
});

test("with hybrid_retrieval off, nothing is embedded and only words match", async () => {
  const knowledge = await knowledgeOf(FACTS, { hybrid_retrieval: false });
  expect(await knowledge.searcher.embed("default", ["text"])).toBeUndefined();
  expect([await best(knowledge, "money back"), await best(knowledge, "refund")]).toEqual([
    undefined,
    "refunds",
  ]);
});

test("a model that is named and missing is an error", async () => {
  const knowledge = await knowledgeOf(FACTS, { reranker_model: "no such model" });
  await expect(knowledge.search("refund")).rejects.toThrow(/Unknown model "no such model"/);
});

test("an off-topic answer abstains, and a wrong one is judged", async () => {
  const scorer = new CoherenceScorer({ tier: "lite", retriever: await knowledgeOf(FACTS) });
  const outcome = async (response) => (await scorer.review({ response })).outcome;
  expect(await outcome("The Nile is the longest river in Africa.")).toBe("abstained");
  expect(await outcome("Refunds are paid within 90 days of a return.")).toBe("unsupported");
  expect(await outcome(FACTS.refunds)).toBe("supported");
});

test("a long answer has evidence for every part, and only two of its searches are reranked", async () => {
  const { embedder, reranker } = modelsOf();
  using rerank = spyOn(reranker, "rerank");
  const retriever = withFacts(
    await knowledgeOf(FACTS, {}, { models: { embedder, reranker } }),
    new GroundTruthStore(),
  );
  const scorer = new CoherenceScorer({ tier: "lite", retriever, nli_fact_retrieval_top_k: 1 });
  const { outcome, evidence } = await scorer.review({ response: Object.values(FACTS).join(" ") });
  expect(outcome).toBe("supported");
  expect(evidence.retrieval.passages.map(({ doc_id }) => doc_id).sort()).toEqual(Object.keys(FACTS).sort());
  expect(rerank).toHaveBeenCalledTimes(2);

  const offTopic = "The Nile is long. Jupiter has dozens of moons. Leonardo painted the Mona Lisa.";
  expect((await scorer.review({ response: offTopic })).outcome).toBe("abstained");
  expect((await scorer.review({ response: `${offTopic} ${FACTS.pets}` })).outcome).toBe("unsupported");
});

test("a query as long as a book is searched by its two ends", async () => {
  const knowledge = await knowledgeOf(FACTS, { hybrid_retrieval: false, reranker_enabled: false });
  const filler = "blah ".repeat(2000);
  const query = `refunds ${filler} garage ${filler} dogs`;
  const { passages } = await knowledge.retrieve(query, { tenant: "default", topK: 5 });
  expect(passages.map(({ doc_id }) => doc_id).sort()).toEqual(["pets", "refunds"]);
});

test("both rerankers prefer the text that answers, and read a long one to its end", async () => {
  const { reranker, lateInteraction } = modelsOf({ late_interaction: true });
  const filler = "The weather was mild that spring. ".repeat(90);
  for (const model of [reranker, lateInteraction]) {
    const [without, answering] = await model.rerank("When does the library open?", [
      filler,
      filler + FACTS.hours,
    ]);
    expect(answering).toBeGreaterThan(without);
  }
});

test("chunks that were stored without vectors are given them", async () => {
  const plain = await knowledgeOf(FACTS, { hybrid_retrieval: false });
  const hybrid = new KnowledgeBase({ models: modelsOf() }, { store: plain.store });
  expect(await best(hybrid, "When do I get my money back?")).toBe("refunds");
  for (let id = 0; id < 70; id++) await plain.addFact(`${id}`, `Locker ${id} is blue.`);
  await plain.addFact("last", "Smoking is forbidden indoors.");
  hybrid.searcher.prepare("default");
  while (
    (await plain.store.unembedded("default", hybrid.searcher.models.embedder.name, { limit: 1 })).length > 0
  )
    await Bun.sleep(20);
  expect(await best(hybrid, "Can I light a cigarette?")).toBe("last");
});

test("a vector backend is kept in step, and rid of what was removed while it was away", async () => {
  const held = new Map();
  const vectorBackend = {
    upsert: async (_, entries) => void entries.map(({ id, vector }) => held.set(id, vector)),
    delete: async (_, ids) => void ids.map((id) => held.delete(id)),
    nearest: async (_, query, count) =>
      [...held]
        .map(([id, vector]) => ({ id, score: dot(query, vector) }))
        .sort((a, b) => b.score - a.score)
        .slice(0, count),
  };
  const knowledge = await knowledgeOf(FACTS, { reranker_enabled: false }, { vectorBackend });
  expect([await best(knowledge, "money back"), held.size]).toEqual(["refunds", 6]);
  await knowledge.delete("pets");
  expect([await best(knowledge, "money back"), held.size]).toEqual(["refunds", 5]);
  knowledge.close();
  await knowledge.delete("refunds");
  expect(await best(knowledge, "money back")).not.toBe("refunds");
  expect(held.size).toBe(4);
});
