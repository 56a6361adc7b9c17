import type { Reading } from "../../text/reading.ts";
import { bearsOut } from "../../text/same-quantity.ts";
import { contentTerms, formOf } from "../../text/terms.ts";
import type { SourceIndex } from "../source/source-index.ts";
import type { Need } from "./needs.ts";

/** A passage in a claim's scope. */
export interface Candidate {
  readonly id: number;
  readonly reading: Reading;
  /** Which of the claim's needs it holds, by index. */
  readonly held: readonly number[];
}

const LONGEST_COMPOUND = 12;

/** The passages of a scope, each with the needs that it holds. */
export function candidatesOf(
  index: SourceIndex,
  scope: readonly number[],
  claim: Reading,
  needs: readonly Need[],
): Candidate[] {
  const candidates = withoutOtherEntries(scope, index, claim).map((id) => ({
    id,
    reading: index.reading(id),
    held: [] as number[],
  }));
  for (const [at, need] of needs.entries()) {
    const holds = testFor(need, claim, index);
    for (const candidate of candidates) if (holds(candidate)) candidate.held.push(at);
  }
  return candidates;
}

/** The needs that these passages hold, by index. */
export function heldBy(passages: readonly Candidate[]): Set<number> {
  const held = new Set<number>();
  for (const passage of passages) for (const need of passage.held) held.add(need);
  return held;
}

/** Where a claim names a row of a table, what the other rows hold is no evidence for it. */
function withoutOtherEntries(
  scope: readonly number[],
  index: SourceIndex,
  claim: Reading,
): readonly number[] {
  if (!scope.some((id) => index.passages[id]!.entry)) return scope;
  const entryOf = (id: number): string => index.passages[id]!.entry ?? "";
  const isNamed = (entry: string): boolean => {
    const terms = contentTerms(entry);
    return terms.length > 0 && terms.every((term) => claim.terms.has(term));
  };
  const named = new Set([...new Set(scope.map(entryOf))].filter(isNamed));
  return named.size === 0 ? scope : scope.filter((id) => !entryOf(id) || named.has(entryOf(id)));
}

function testFor(
  { quantity, word, position }: Need,
  { words }: Reading,
  index: SourceIndex,
): (passage: Candidate) => boolean {
  if (quantity) return ({ reading }) => reading.quantities.some((given) => bearsOut(given, quantity));
  const ids = index.holding(word.term);
  if (ids.length > 0) return ({ id }) => includes(ids, id);
  // One side may write as one word what the other writes as two: "Wi-Fi", "WiFi".
  const [before, after] = [words[position - 1], words[position + 1]];
  const joined = [before && before.plain + word.plain, after && word.plain + after.plain];
  const holders = joined.flatMap((compound) =>
    compound && compound.length <= LONGEST_COMPOUND ? index.holding(formOf(compound).term) : [],
  );
  return ({ id, reading }) => holders.includes(id) || reading.splits(word.plain);
}

function includes(sorted: readonly number[], id: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! < id) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === id;
}
