import * as v from "valibot";
import { TierSchema } from "./guard/review.ts";

export const HealthSchema = v.object({ status: v.literal("ok") });

export const ReadinessSchema = v.object({
  ready: v.boolean(),
  tier: TierSchema,
  model: v.nullable(v.string()),
  runtime: v.nullable(v.string()),
});
