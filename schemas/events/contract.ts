import * as v from "valibot";
import { Sha256Schema } from "../fields.ts";
import { EncoderSchema } from "./encoder.ts";
import { SplitNameSchema } from "./fields.ts";
import { ManifestSchema } from "./manifest.ts";
import { SplitSchema } from "./split.ts";

export const CONTRACT_SCHEMA = "svc.studio.event-training-data.v1";

/** The content digests that identify what a run was trained on. */
export const ContractDigestsSchema = v.strictObject({
  manifest: Sha256Schema,
  split: Sha256Schema,
  encoder: Sha256Schema,
});

/** The whole declaration of a run's data; a training request carries it as `event_data`. */
export const EventContractSchema = v.strictObject({
  schema: v.literal(CONTRACT_SCHEMA),
  training_cpu_threads: v.literal(1),
  manifest: ManifestSchema,
  split: SplitSchema,
  encoder: EncoderSchema,
  train_split: SplitNameSchema,
  evaluation_split: SplitNameSchema,
  digests: ContractDigestsSchema,
});

export type ContractDigests = v.InferOutput<typeof ContractDigestsSchema>;
export type EventContract = v.InferOutput<typeof EventContractSchema>;
