import type { Retrieval, RetrievalOptions } from "../retriever.ts";
import { fuseRanks, ranked } from "./fusion.ts";
import type { Gathered } from "./gather.ts";
import type { SearchModels } from "./models.ts";

export async function rank(
  query: string,
  gathered: Gathered,
  models: SearchModels,
  options: RetrievalOptions & { spread?: boolean | undefined },
): Promise<Retrieval> {
  const byId = new Map(gathered.candidates.map((candidate) => [candidate.id, candidate]));
  const ids = ranked(gathered.scores).slice(0, 2 * options.topK);
  const logits =
    (await models.reranker?.rerank(
      query,
      ids.map((id) => byId.get(id)!.text),
      options.signal,
    )) ?? [];
  const scores = fuseRanks([
    gathered.scores,
    gathered.scores,
    new Map(logits.map((logit, at) => [ids[at]!, logit])),
  ]);
  const best = ranked(scores)
    .slice(0, options.topK)
    .map((id) => byId.get(id)!);
  const overlaps = best.map(
    ({ terms }) =>
      [...gathered.asked.keys()].filter((term) => terms.has(term)).length / (gathered.asked.size || 1),
  );
  return {
    passages: best.map(({ id, doc_id, text, source, page }) => ({
      doc_id,
      text,
      score: scores.get(id)!,
      source,
      ...(page !== null && { page }),
    })),
    confidence: Math.min(1, Math.max(0, ...overlaps, ...gathered.cosines.values())),
  };
}
