import { BoundedCache } from "../../common/bounded-cache.ts";
import { sha256Hex } from "../../common/digest.ts";
import type { Reranker } from "./models.ts";

const LIMITS = { maxEntries: 4096, maxCharacters: 2 ** 21, ttlMs: 600_000 };

/**
 * Gives each tenant a reranker that remembers its scores, as a stream searches for its prompt again with
 * every sentence. The key is a digest of the texts, so none is kept and no score outlives its text.
 */
export function rememberScores(reranker: Reranker): (tenant: string) => Reranker {
  const cache = new BoundedCache<number[]>(LIMITS);
  return (tenant) => ({
    name: reranker.name,
    async rerank(query, texts, signal) {
      const key = await sha256Hex(JSON.stringify([tenant, query, texts]));
      const scores = cache.get(key) ?? (await reranker.rerank(query, texts, signal));
      cache.set(key, scores);
      return scores;
    },
  });
}
