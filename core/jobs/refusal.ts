import type { Refusal } from "../../schemas/jobs/fields.ts";
import { TercetError } from "../common/errors.ts";

const LONGEST_DETAIL = 2000;
const UNANSWERED = ["authority_unreachable", "database_unreachable", "storage_busy"];
const INTERNAL: Refusal = {
  kind: "unavailable",
  code: "internal_error",
  detail: "Tercet failed unexpectedly. The server's log has the cause.",
};

/** Describes anything thrown. Only a `TercetError`'s message is meant for others; the rest goes to `warn`. */
export function toRefusal(error: unknown, warn: (error: unknown) => void): Refusal {
  if (error instanceof TercetError) {
    return { kind: error.kind, code: error.code, detail: error.message.slice(0, LONGEST_DETAIL) };
  }
  warn(error);
  return INTERNAL;
}

/** Whether it is unknown what was done, so that the request should be repeated as it was. */
export function isAmbiguous(error: unknown): boolean {
  return error instanceof TercetError && UNANSWERED.includes(error.code);
}

export function fromRefusal({ kind, code, detail }: Refusal): TercetError {
  return new TercetError(code, detail, { kind });
}
