import * as v from "valibot";

const Finite = v.pipe(v.number(), v.finite());

/** A logistic model over a claim's features. A feature without a weight counts for nothing. */
const HeadSchema = v.object({
  bias: Finite,
  weights: v.record(v.string(), Finite),
  /** Weights over the NLI model's first-token state. */
  probe: v.optional(v.array(Finite)),
});
export type Head = v.InferOutput<typeof HeadSchema>;

/** The numbers that turn a claim's signals into probabilities, for one model. */
export const CalibrationSchema = v.object({
  schema: v.literal("tercet.calibration.v1"),
  /** The model that it was fitted for; null for `lite`, and for one that suits any model roughly. */
  model: v.nullable(v.object({ digest: v.string(), precision: v.string() })),
  /** The version of the window rules and features that it was fitted with. */
  windows: v.pipe(v.number(), v.integer()),
  /** The probability that a claim is unsupported. */
  unsupported: HeadSchema,
  /** The probability that an unsupported claim is contradicted. */
  contradicted: HeadSchema,
  /** How doubts add up over claims: 1 as if independent, larger nearer to the worst alone. */
  pooling: v.pipe(Finite, v.minValue(1)),
  /** The default threshold on an answer's probability of being unsupported. */
  reject_above: v.pipe(Finite, v.minValue(0), v.maxValue(1)),
});
export type Calibration = v.InferOutput<typeof CalibrationSchema>;
