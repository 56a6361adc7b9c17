// The textbook searches, from the product's own indexes and models: one pass, with no feedback or smoothing.
import { createTimeSlices } from "../../../core/common/time-slices.ts";
import { weighEvenly } from "../../../core/knowledge/search/bm25-index.ts";
import { fuseRanks, ranked, scoresOf } from "../../../core/knowledge/search/fusion.ts";
import { searchTerms } from "../../../core/knowledge/search/search-terms.ts";
import { TenantIndex } from "../../../core/knowledge/search/tenant-index.ts";
import { reranker } from "./cached-models.ts";

const DEPTH = 100;
/** As many as the product reranks for ten results. */
const RERANKED = 15;

/** Each takes a query, and gives the best chunk of each document, best first. */
export async function baselinesOn(store, embedder, tenant = "default") {
  const index = new TenantIndex({
    store,
    tenant,
    embedder: embedder.name,
    vectorBackend: undefined,
    inSlice: createTimeSlices(),
  });
  await index.catchUp(await store.state(tenant));
  const byWords = (query) => scoresOf(index.lexical.search(weighEvenly(searchTerms(query)), DEPTH));
  const byVectors = async (query) =>
    scoresOf(await index.nearest((await embedder.embed([query], "query"))[0], DEPTH));
  const byBoth = async (query) => fuseRanks([byWords(query), await byVectors(query)]);
  async function byReranker(query) {
    const chunks = await store.chunks(tenant, ranked(await byBoth(query)).slice(0, RERANKED));
    const logits = await reranker.rerank(
      query,
      chunks.map(({ text }) => text),
    );
    return new Map(chunks.map(({ id }, place) => [id, logits[place]]));
  }
  const documents = (score) => async (query) => {
    const chunks = await store.chunks(tenant, ranked(await score(query)));
    return [...Map.groupBy(chunks, ({ doc_id }) => doc_id).values()].map(([best]) => best);
  };
  return {
    "plain BM25": documents(byWords),
    "plain dense": documents(byVectors),
    "plain fusion": documents(byBoth),
    "plain fusion, in the reranker's order": documents(byReranker),
  };
}
