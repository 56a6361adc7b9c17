import type { VerifiedClaim } from "../../../../schemas/guard/review.ts";
import type { IconName } from "../../ui/icon.tsx";
import type { Tone } from "../../ui/tone.ts";

export type Verdict = VerifiedClaim["verdict"];

export const VERDICTS: Record<Verdict, { label: string; meaning: string; tone: Tone; icon: IconName }> = {
  supported: { label: "Supported", meaning: "The source says this.", tone: "good", icon: "check" },
  contradicted: { label: "Contradicted", meaning: "The source says otherwise.", tone: "bad", icon: "cross" },
  fabricated: { label: "Fabricated", meaning: "This is not in the source.", tone: "warn", icon: "alert" },
  unverifiable: {
    label: "Unverifiable",
    meaning: "The source does not settle this.",
    tone: "neutral",
    icon: "question",
  },
};
