import type { Escalation } from "../../../schemas/guard/review.ts";

/** What a result says when its escalation failed. The worker's own words stay in the log, as they hold its address. */
export function answeredAlone({ reason }: Escalation): string {
  return `The worker could not be used (${reason}), so the edge answered alone.`;
}
