// The first half of a search, which runs no model: BM25 and nearest vectors, again after feedback, and fused.
import type { KnowledgeStore } from "../knowledge-store.ts";
import { type TermWeights, weighEvenly } from "./bm25-index.ts";
import { type Candidate, readCandidates } from "./candidates.ts";
import { expandTerms, expandVector, FEEDBACK_CHUNKS } from "./feedback.ts";
import { fuseRanks, ranked, type Scores, scoresOf } from "./fusion.ts";
import { searchTerms } from "./search-terms.ts";
import { smooth } from "./smoothing.ts";
import type { TenantIndex } from "./tenant-index.ts";

const FROM_EACH_SIDE = 100;
const CANDIDATES = 60;

export interface Question {
  readonly tenant: string;
  readonly text: string;
  readonly vector: Float32Array | undefined;
  readonly topK: number;
}

export interface Gathered {
  readonly candidates: readonly Candidate[];
  readonly scores: Scores;
  readonly asked: TermWeights;
  /** Of the query as it was asked. */
  readonly lexical: Scores;
  readonly cosines: Scores;
  /** False if a chunk was replaced or removed between its being found and its being read. */
  readonly isWhole: boolean;
}

export async function gather(
  question: Question,
  index: TenantIndex,
  store: KnowledgeStore,
): Promise<Gathered> {
  const { tenant, vector, topK } = question;
  const depth = Math.max(FROM_EACH_SIDE, 2 * topK);
  const search = async (terms: TermWeights, near: Float32Array | undefined): Promise<[Scores, Scores]> => [
    scoresOf(index.lexical.search(terms, depth)),
    scoresOf(near ? await index.nearest(near, depth) : []),
  ];
  const rarity = (term: string): number => index.lexical.rarity(term);

  const asked = weighEvenly(searchTerms(question.text));
  const [lexical, cosines] = await search(asked, vector);
  const bestIds = ranked(fuseRanks([lexical, cosines])).slice(0, FEEDBACK_CHUNKS);
  const best = await readCandidates(store, tenant, bestIds);
  const vectors = vector && (await store.vectors(tenant, index.embedder!, bestIds));
  const fused = fuseRanks(
    await search(
      expandTerms(asked, best, rarity),
      vector &&
        expandVector(
          vector,
          bestIds.flatMap((id) => vectors!.get(id) ?? []),
        ),
    ),
  );
  const ids = ranked(fused).slice(0, Math.max(CANDIDATES, 2 * topK));
  const candidates = await readCandidates(store, tenant, ids);
  const scores = smooth(fused, candidates, rarity);
  return { candidates, scores, asked, lexical, cosines, isWhole: candidates.length === ids.length };
}
