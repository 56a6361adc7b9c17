// A sentence says more than its own words: "It is 330 m tall" is about the tower of the sentence
// before, and "Moore" is the Reese Moore of the first paragraph.
import type { Candidate } from "./candidates.ts";
import type { Need } from "./needs.ts";

const PRONOUNS = /^(?:it|its|he|his|she|her|they|their)$/;
const FARTHEST_ANTECEDENT = 3;
/** A subject stands within this many words of its sentence's start. */
const SUBJECT_WORDS = 6;

/** The passage of the window that holds most of a claim, counting what it refers back to. */
export function closestPassage(
  window: readonly Candidate[],
  scope: readonly Candidate[],
  needs: readonly Need[],
): Candidate | undefined {
  let closest: Candidate | undefined;
  let most = -1;
  for (const passage of window) {
    const held = [...passage.held];
    for (const at of heldByAntecedent(passage, scope, needs)) if (!held.includes(at)) held.push(at);
    let rivals = 0;
    for (let at = 0; at < needs.length; at++) {
      if (held.includes(at)) continue;
      const { quantity } = needs[at]!;
      if (isFirstName(at, needs, scope) && held.includes(at + 1)) held.push(at);
      // A missing quantity most likely belongs where another of its kind stands.
      else if (quantity && passage.reading.quantities.some(({ kind }) => kind === quantity.kind)) rivals++;
    }
    const weight = held.reduce((sum, at) => sum + needs[at]!.weight, 0) + rivals / 2;
    if (weight > most) [closest, most] = [{ ...passage, held }, weight];
  }
  return closest;
}

/** Whether a name and the next are one person's, as some passage has them. */
function isFirstName(at: number, needs: readonly Need[], scope: readonly Candidate[]): boolean {
  const need = needs[at]!;
  const next = needs[at + 1];
  return (
    need.kind === "name" &&
    next?.kind === "name" &&
    next.position === need.position + 1 &&
    scope.some(({ held }) => held.includes(at) && held.includes(at + 1))
  );
}

function heldByAntecedent(passage: Candidate, scope: readonly Candidate[], needs: readonly Need[]): number[] {
  const opensWithPronoun = ({ reading }: Candidate): boolean => PRONOUNS.test(reading.words[0]?.plain ?? "");
  if (!opensWithPronoun(passage)) return [];
  const antecedent = scope.findLast(
    (other) =>
      other.id < passage.id && other.id >= passage.id - FARTHEST_ANTECEDENT && !opensWithPronoun(other),
  );
  const subject = antecedent?.reading.words.slice(0, SUBJECT_WORDS) ?? [];
  return antecedent?.held.filter((at) => subject.some(({ term }) => term === needs[at]!.word.term)) ?? [];
}
