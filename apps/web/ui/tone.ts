import type { IconName } from "./icon.tsx";

export type Tone = "neutral" | "info" | "good" | "warn" | "bad";

/** Each tone has a shape too, so that nothing is marked by colour alone. */
export const TONE_ICONS: Record<Tone, IconName> = {
  neutral: "dash",
  info: "info",
  good: "check",
  warn: "alert",
  bad: "cross",
};
