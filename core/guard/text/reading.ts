import { type Quantity, readQuantities } from "./quantities.ts";
import { splitWords, type Word } from "./terms.ts";

/** A sentence taken apart for comparison with others. */
export interface Reading {
  readonly text: string;
  readonly words: readonly Word[];
  /** Whether each word stands in the scope of a negation. */
  readonly negated: readonly boolean[];
  readonly quantities: readonly Quantity[];
  /** The stems of its words, and of each two neighbours written as one ("take out", "takeout"). */
  readonly terms: ReadonlySet<string>;
}

const NEGATION_REACH = 7;
const ENDS_NEGATION =
  /^(?:but|however|although|though|yet|while|because|and|which|who|until|only|just|instead)$/;

export function readSentence(text: string): Reading {
  const words = splitWords(text);
  const terms = new Set<string>();
  const negated: boolean[] = [];
  let reach = 0;
  for (const [index, word] of words.entries()) {
    const previous = words[index - 1];
    terms.add(word.term);
    if (previous) terms.add(previous.plain + word.plain);
    const gap = previous && reach > 0 ? text.slice(previous.start + previous.text.length, word.start) : "";
    // A comma ends a negation unless a list goes on: "no pool, spa or gym".
    const endsHere =
      /[;:.(]/.test(gap) || (gap.includes(",") && !/\bn?or\b/.test(text.slice(word.start, word.start + 60)));
    if (endsHere || ENDS_NEGATION.test(word.plain)) reach = 0;
    negated.push(reach > 0);
    if (word.isNegation) reach = word.plain === "non" ? 1 : NEGATION_REACH;
    else if (word.isContent && reach > 0) reach--;
  }
  return { text, words, negated, quantities: readQuantities(text), terms };
}
