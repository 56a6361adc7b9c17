import type { KnowledgeStore, StoredChunk } from "../knowledge-store.ts";
import { countTerms } from "./bm25-index.ts";
import { searchTerms } from "./search-terms.ts";

/** A chunk that may be a result, with how often it holds each term. */
export interface Candidate extends StoredChunk {
  readonly terms: ReadonlyMap<string, number>;
}

/** Those of the chunks that still exist, in the order asked for and from one moment. */
export async function readCandidates(
  store: KnowledgeStore,
  tenant: string,
  ids: readonly number[],
): Promise<Candidate[]> {
  return (await store.chunks(tenant, ids)).map((chunk) => ({
    ...chunk,
    terms: countTerms(searchTerms(chunk.text)),
  }));
}
