import * as v from "valibot";
import { CONFIGURATIONS, LANES } from "./vocabulary.ts";

/** A register in a request: the document itself, or its text. */
const RegisterInputSchema = v.union([v.string(), v.looseObject({})], "must be a register, or its text");

export const DiffRequestSchema = v.strictObject({ before: RegisterInputSchema, after: RegisterInputSchema });

const ChangeSchema = v.object({
  /** A dotted name, within the row or within the payload. */
  field: v.string(),
  /** Absent where the field was added. */
  before: v.optional(v.unknown()),
  /** Absent where the field was removed. */
  after: v.optional(v.unknown()),
  summary: v.string(),
});
export type Change = v.InferOutput<typeof ChangeSchema>;

const LaneMoveSchema = v.object({ from: v.picklist(LANES), to: v.picklist(LANES), reason: v.string() });
export type LaneMove = v.InferOutput<typeof LaneMoveSchema>;

const RowDiffSchema = v.object({
  configuration: v.picklist(CONFIGURATIONS),
  /** Null where the row stayed in its lane. */
  move: v.nullable(LaneMoveSchema),
  changes: v.array(ChangeSchema),
});
export type RowDiff = v.InferOutput<typeof RowDiffSchema>;

/** `sealed` is false for a draft whose stated seal is not `payload_sha256`, the digest of its payload. */
const SideSchema = v.object({ payload_sha256: v.string(), sealed: v.boolean() });

export const RegisterDiffSchema = v.object({
  /** Whether the payloads differ at all. */
  changed: v.boolean(),
  before: SideSchema,
  after: SideSchema,
  /** The rows that differ, by name. */
  rows: v.array(RowDiffSchema),
  /** What differs outside the rows. */
  changes: v.array(ChangeSchema),
});
export type RegisterDiff = v.InferOutput<typeof RegisterDiffSchema>;
