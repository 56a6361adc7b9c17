// nDCG@10 of each configuration, through the knowledge base's own ingest and search, beside the textbook searches.
// Usage: TERCET_DATA=DIR bun test/bench/knowledge/ranking.ts [cranfield|catalogue|sources] [--fit] [--late]
import { KnowledgeBase } from "../../../core/knowledge/knowledge-base.ts";
import { baselinesOn } from "./baselines.ts";
import { embedder, knowledgeOf, lateInteraction, reranker } from "./cached-models.ts";
import { chosenCollections } from "./collections.ts";
import { ndcgByPart, searchOf } from "./ndcg.ts";

const part = process.argv.includes("--fit") ? "fit" : "check";
const CONFIGURATIONS = {
  "no models": {},
  "no reranker": { embedder },
  default: { embedder, reranker },
  ...(process.argv.includes("--late") && { "late interaction, no reranker": { embedder, lateInteraction } }),
};

for (const { name: collection, documents, queries: all } of chosenCollections(part)) {
  const queries = all.filter((query) => part === "check" || query.part === part);
  const { store } = await knowledgeOf(documents);
  const table = {};
  for (const [name, search] of Object.entries(await baselinesOn(store, embedder)))
    table[name] = await ndcgByPart(queries, search);
  for (const [name, models] of Object.entries(CONFIGURATIONS))
    table[name] = await ndcgByPart(queries, searchOf(new KnowledgeBase({ models }, { store })));
  console.log(`${collection}: ${queries.length} queries, ${(await store.state("default")).chunks} chunks`);
  console.table(table);
}
