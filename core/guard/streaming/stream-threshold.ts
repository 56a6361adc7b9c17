import type { GuardConfig } from "../../../schemas/guard/config.ts";
import type { Tier } from "../checking/checker.ts";

/**
 * A stream is judged once for each sentence, so its false alarms add up. A sentence that is only doubtful
 * therefore needs little `coherence`; one that is likely contradicted fails from `contradiction` on.
 * test/bench/streams/fit.ts shows what other values would do.
 */
const LIMITS: Readonly<Record<Tier, { coherence: number; contradiction: number }>> = {
  lite: { coherence: 0.15, contradiction: 0.5 },
  edge: { coherence: 0.15, contradiction: 0.7 },
  full: { coherence: 0.15, contradiction: 0.7 },
};

/** The least coherence that a sentence of a stream needs, given the probability that it is contradicted. */
export function streamThreshold(config: GuardConfig, tier: Tier, contradicted = 0): number {
  const { coherence, contradiction } = LIMITS[tier];
  const fitted = contradicted > contradiction ? 1 - contradiction : coherence;
  return config.stream_threshold ?? config.coherence_threshold ?? fitted;
}
