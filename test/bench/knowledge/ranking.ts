// nDCG@10 of each configuration, through the knowledge base's own ingest and search.
// Usage: TERCET_DATA=DIR bun test/bench/knowledge/ranking.ts [fit|check]
import { KnowledgeBase } from "../../../core/knowledge/knowledge-base.ts";
import { embedder, knowledgeOf, lateInteraction, reranker } from "./cached-models.ts";
import { catalogue, cranfield, meanNdcg, sources } from "./collections.ts";

const part = process.argv[2] ?? "check";
const CONFIGURATIONS = {
  "BM25 alone": {},
  hybrid: { embedder },
  "hybrid, reranked (default)": { embedder, reranker },
  ...(process.argv.includes("--late") && { "hybrid, late interaction": { embedder, lateInteraction } }),
};

const aeronautics = cranfield();
const mixed = sources(part);
const collections = {
  Cranfield: { ...aeronautics, queries: aeronautics.queries.filter((query) => query.part === part) },
  sources: {
    ...mixed,
    queries: mixed.queries.filter((_, index) => index % Math.ceil(mixed.queries.length / 150) === 0),
  },
  catalogue: catalogue(part),
};

const table = {};
for (const [collection, { documents, queries }] of Object.entries(collections)) {
  const { store } = await knowledgeOf(documents);
  console.error(`${collection}: ${queries.length} queries, ${(await store.state("default")).chunks} chunks`);
  for (const [name, models] of Object.entries(CONFIGURATIONS)) {
    const knowledge = new KnowledgeBase({ models }, { store });
    const score = await meanNdcg(
      queries,
      async (query) => (await knowledge.search(query, { topK: 10 })).results,
    );
    table[name] = { ...table[name], [collection]: score.toFixed(3) };
  }
}
console.table(table);
