import type { GuardConfig } from "../../../schemas/guard/config.ts";
import type { Tier } from "../checking/checker.ts";

/**
 * The least coherence that a sentence of a stream needs. A stream is judged once for each sentence, so
 * its false alarms add up, and these lie under the thresholds for whole answers.
 * test/bench/streams/replay.ts fits them.
 */
const STREAM_THRESHOLDS: Readonly<Record<Tier, number>> = { lite: 0.25, edge: 0.25, full: 0.25 };

export function streamThreshold(config: GuardConfig, tier: Tier): number {
  return config.stream_threshold ?? config.coherence_threshold ?? STREAM_THRESHOLDS[tier];
}
