// From features to probabilities. Each claim gets a logistic model's probability; an answer's is
// never below that of its worst claim.
import type { Head } from "../../../schemas/calibration.ts";
import type { ObservedClaim } from "./observe.ts";

export function probabilityOf({ bias, weights, probe }: Head, { signals, inference }: ObservedClaim): number {
  let logit = bias;
  for (const features of Object.values(signals)) {
    for (const name in features) logit += (weights[name] ?? 0) * features[name];
  }
  const state = inference?.wide.state;
  if (probe && state?.length === probe.length)
    for (let at = 0; at < probe.length; at++) logit += probe[at]! * state[at]!;
  return 1 / (1 + Math.exp(-logit));
}

/** The probability that some claim fails, as a norm of the claims' hazards: a noisy OR at `pooling` 1. */
export function pool(probabilities: readonly number[], pooling: number): number {
  const sum = probabilities.reduce((total, probability) => total + (-Math.log1p(-probability)) ** pooling, 0);
  return -Math.expm1(-(sum ** (1 / pooling)));
}
