import * as v from "valibot";
import { CountSchema } from "../fields.ts";

/** One of the `readers` that `tercet events conformance --json` prints. */
export const ConformanceSchema = v.strictObject({
  /** The variable or flag that named it. */
  reader: v.string(),
  conforms: v.boolean(),
  /** How many were compared, edge cases included. */
  recordings: CountSchema,
  events: CountSchema,
  differences: v.array(v.string()),
});

export type Conformance = v.InferOutput<typeof ConformanceSchema>;
