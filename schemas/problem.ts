import * as v from "valibot";

/** An HTTP error, as an RFC 9457 problem document. */
export const ProblemSchema = v.object({
  type: v.string(),
  title: v.string(),
  status: v.number(),
  /** A stable identifier that programs can branch on. */
  code: v.string(),
  /** The cause and the remedy. */
  detail: v.string(),
});
export type Problem = v.InferOutput<typeof ProblemSchema>;
