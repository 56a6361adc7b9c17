import * as v from "valibot";

/** The part of an OpenAI-compatible chat completion that the judge reads. */
export const CompletionSchema = v.object({
  choices: v.tuple([v.object({ message: v.object({ content: v.string() }) })]),
});

/** What the judge is asked to reply with. */
export const JudgeVerdictSchema = v.object({
  supported: v.boolean(),
  confidence: v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
});
export type JudgeVerdict = v.InferOutput<typeof JudgeVerdictSchema>;
