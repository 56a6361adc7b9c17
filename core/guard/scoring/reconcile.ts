import type { Assessment } from "../checking/checker.ts";

const BISECTIONS = 24;
const LARGEST_LOG_FACTOR = 12;

/**
 * An answer is unsupported only if one of its claims is, so the claims together must be at least as
 * doubtful as the answer. Where they are not, this raises the odds of each by one factor. The one
 * claim of a short answer then has just the answer's probability.
 */
export function reconcile<Assessed extends Assessment>(assessment: Assessed): Assessed {
  const { claims, unsupported } = assessment;
  const raised = (divergence: number, logFactor: number): number =>
    1 / (1 + (1 / divergence - 1) * Math.exp(-logFactor));
  const anyFails = (logFactor: number): number =>
    1 - claims.reduce((product, { divergence }) => product * (1 - raised(divergence, logFactor)), 1);
  if (claims.length === 0 || anyFails(0) >= unsupported) return assessment;
  let [low, high] = [0, LARGEST_LOG_FACTOR];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2;
    if (anyFails(middle) < unsupported) low = middle;
    else high = middle;
  }
  return {
    ...assessment,
    claims: claims.map((claim) => {
      const divergence = raised(claim.divergence, low);
      return {
        ...claim,
        divergence,
        contradiction: divergence * (claim.contradiction / claim.divergence || 0),
      };
    }),
  };
}
