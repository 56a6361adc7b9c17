import * as v from "valibot";
import { TenantSchema } from "../keys.ts";
import { ProfileFileSchema } from "./config.ts";
import { Probability, TierSchema } from "./review.ts";
import { PolicySchema } from "./stream-settings.ts";

/** How one tenant's requests differ from the server's settings. Whatever is left out follows the server. */
export const TenantPolicySchema = v.strictObject({
  /** A built-in profile's name, or the content of a profile file. It takes the place of the server's. */
  profile: v.optional(v.union([v.string(), ProfileFileSchema], "must be a profile's name or content")),
  tier: v.optional(TierSchema),
  /** The least coherence that is approved. */
  threshold: v.optional(Probability),
  /** What becomes of a stream's rejected sentence. A client cannot choose otherwise. */
  halt_action: v.optional(PolicySchema),
  /** Keep no text, in the cache or the audit, and redact streams. */
  privacy: v.optional(v.boolean()),
  /** Requests a minute; 0 is no limit. */
  rate: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(100_000_000))),
});
export type TenantPolicy = v.InferOutput<typeof TenantPolicySchema>;

/** What GET `/v1/tenant` gives: the caller's settings, once its policy is applied to the server's. */
export const TenantViewSchema = v.object({
  tenant: TenantSchema,
  scopes: v.array(v.string()),
  tier: TierSchema,
  /** Null where it is the one fitted for the tier. */
  threshold: v.nullable(Probability),
  halt_action: PolicySchema,
  privacy: v.boolean(),
  rate: v.number(),
});
export type TenantView = v.InferOutput<typeof TenantViewSchema>;
