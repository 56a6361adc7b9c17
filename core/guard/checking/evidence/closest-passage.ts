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
    const held = new Set([...passage.held, ...heldByAntecedent(passage, scope, needs)]);
    for (const [at, need] of needs.entries()) {
      const next = needs[at + 1];
      const isFirstName =
        need.kind === "name" && next?.kind === "name" && next.position === need.position + 1;
      if (
        isFirstName &&
        held.has(at + 1) &&
        scope.some((other) => other.held.includes(at) && other.held.includes(at + 1))
      )
        held.add(at);
    }
    // A missing quantity most likely belongs where another of its kind stands.
    const rivals = needs.filter(
      ({ quantity }, at) =>
        quantity && !held.has(at) && passage.reading.quantities.some(({ kind }) => kind === quantity.kind),
    );
    const weight = [...held].reduce((sum, at) => sum + needs[at]!.weight, 0) + rivals.length / 2;
    if (weight > most) [closest, most] = [{ ...passage, held: [...held] }, weight];
  }
  return closest;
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
