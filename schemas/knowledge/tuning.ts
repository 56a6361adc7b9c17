// Embedding tuning: the job's files and result, and what GET `/v1/knowledge/tune-embeddings` gives.
import * as v from "valibot";
import { Count, Probability } from "../guard/review.ts";
import { JobIdSchema } from "../jobs/fields.ts";

export const TUNING_JOB = "tune_embeddings";

/** `tuning` is the tenant's present one as a seed, and the new one as an artifact. */
export const TUNING_FILES = {
  sample: "sample.json",
  settings: "settings.json",
  tuning: "tuning.safetensors",
} as const;

export const TuningResultSchema = v.object({
  /** Whether held-out retrieval improved, and so the tuning is swapped in. */
  kept: v.boolean(),
  reason: v.string(),
  training_pairs: Count,
  held_out_pairs: Count,
  /** The mean reciprocal rank of the held-out pairs, with the present embedder and the tuned one. */
  mrr_before: v.nullable(Probability),
  mrr_after: v.nullable(Probability),
});
export type TuningResult = v.InferOutput<typeof TuningResultSchema>;

export const TuningStatusSchema = v.object({
  /** What the tenant's vectors are made with. Null when dense search is off. */
  embedder: v.nullable(v.string()),
  tuned: v.boolean(),
  /** The job that this server is waiting for, or whose tuning it is swapping in. */
  job_id: v.nullable(JobIdSchema),
});
export type TuningStatus = v.InferOutput<typeof TuningStatusSchema>;
