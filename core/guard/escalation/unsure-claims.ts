/** Where a claim's divergence is worth a second opinion. */
export interface Band {
  readonly low: number;
  readonly high: number;
  /** An answer stands or falls by its worst claims, so one with less than this share of the worst's doubt can stay. */
  readonly shareOfWorst: number;
}

/** Fitted with test/bench/edge/escalation.ts, to send some two claims in five. */
export const UNSURE: Band = { low: 0.06, high: 0.9, shareOfWorst: 0.4 };

/** The indexes of the claims to escalate. */
export function unsureClaims(
  claims: readonly { divergence: number }[],
  { low, high, shareOfWorst }: Band,
): number[] {
  const least = claims.reduce((most, { divergence }) => Math.max(most, shareOfWorst * divergence), low);
  return claims.flatMap(({ divergence }, at) => (divergence > least && divergence < high ? at : []));
}
