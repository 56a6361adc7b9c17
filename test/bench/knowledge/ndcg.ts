import { mean } from "./collections.ts";

/** With gains of 0 or 1. A document's second appearance gains nothing, and still takes a place. */
function ndcgAt10(ids, relevant) {
  const discounted = (gains) =>
    gains.slice(0, 10).reduce((sum, gain, rank) => sum + gain / Math.log2(rank + 2), 0);
  const gains = ids.map((id, rank) => Number(relevant.includes(id) && ids.indexOf(id) === rank));
  return discounted(gains) / discounted(relevant.map(() => 1));
}

export const searchOf = (knowledge) => async (query) => (await knowledge.search(query, { topK: 10 })).results;

/** The mean for each part of the queries, and for all with its standard error. */
export async function ndcgByPart(queries, search) {
  const scores = {};
  for (const { query, relevant, part } of queries) {
    const ids = (await search(query)).map(({ doc_id }) => doc_id);
    scores[part] = [...(scores[part] ?? []), ndcgAt10(ids, relevant)];
  }
  const all = Object.values(scores).flat();
  const error = Math.sqrt(mean(all.map((score) => (score - mean(all)) ** 2)) / (all.length - 1));
  return Object.fromEntries(
    Object.entries({ ...scores, all, "±": [error] }).map(([part, values]) => [part, mean(values).toFixed(3)]),
  );
}
