import type { Nli } from "../nli.ts";
import type { SourceIndex } from "../source/source-index.ts";
import type { Candidate } from "./candidates.ts";

/**
 * Passages as one text for the model, in the order of their source. Where they do not fit in
 * `maxTokens`, the least useful go first.
 */
export function writePremise(
  index: SourceIndex,
  passages: readonly Candidate[],
  nli: Nli,
  maxTokens: number,
): string {
  // A token covers at least one UTF-8 byte, and a UTF-16 unit is at most three.
  const fits = (text: string): boolean => text.length * 3 < maxTokens || nli.countTokens(text) <= maxTokens;
  let premise = "";
  for (let count = passages.length; count > 0; count--) {
    premise = join(
      index,
      passages.slice(0, count).map(({ id }) => id),
    );
    if (fits(premise)) return premise;
  }
  while (!fits(premise)) premise = premise.slice(0, Math.floor(premise.length * 0.8));
  return premise;
}

function join(index: SourceIndex, ids: number[]): string {
  ids.sort((a, b) => a - b);
  const sentences = ids.map((id, at) => {
    const { text, label } = index.passages[id]!;
    const sentence = at > 0 && index.passages[ids[at - 1]!]!.label === label ? text : index.labelled(id);
    return /[\p{L}\d]$/u.test(sentence) ? `${sentence}.` : sentence;
  });
  return sentences.join(" ").replace(/\s+/g, " ");
}
