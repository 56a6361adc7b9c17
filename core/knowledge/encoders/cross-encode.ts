import type { PairClassifier } from "../../models/pair-classifier.ts";
import { tokenWindows } from "./token-windows.ts";

/** Each window is read beside the query again, so a long query is judged by its beginning. */
const MOST_QUERY_TOKENS = 128;

/** The logit of relevance of each text. One that is too long for the model counts as its best window. */
export async function crossEncode(
  classifier: PairClassifier,
  query: string,
  texts: readonly string[],
  signal?: AbortSignal,
): Promise<number[]> {
  const { maxPairTokens } = classifier.info;
  const asked = classifier.tokenize(query).slice(0, Math.min(MOST_QUERY_TOKENS, maxPairTokens >> 1));
  const scores: number[] = [];
  for (const text of texts) {
    const windows = tokenWindows(classifier.tokenize(text), maxPairTokens - asked.length);
    const results = await classifier.classify(
      windows.map((window) => [asked, window]),
      signal,
    );
    // A model has one logit, or one for "no" and then one for "yes".
    scores.push(
      Math.max(
        ...results.map(({ logits: [first, second] }) => (second === undefined ? first! : second - first!)),
      ),
    );
  }
  return scores;
}
