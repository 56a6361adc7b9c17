import type { GuardConfig } from "../../../schemas/guard/config.ts";
import type { SanitizeFinding } from "../../../schemas/safety.ts";
import { TercetError } from "../../common/errors.ts";
import { findKnownAttacks, InputSanitizer } from "../safety/input-sanitizer.ts";
import type { Turn } from "./conversation.ts";

/** Refuses a conversation whose user or tool turns carry an injection. */
export function screenInputs(turns: readonly Turn[], { sanitize_inputs, policy }: GuardConfig): void {
  if (!sanitize_inputs || policy === "observe") return;
  for (const turn of turns) {
    const findings = attacksIn(turn);
    if (findings.length === 0) continue;
    const kinds = [...new Set(findings.map(({ kind }) => kind))].join(", ");
    throw new TercetError(
      "input_blocked",
      `The sanitizer blocked ${turn.role === "user" ? "a user's message" : "a retrieved text"} (${kinds}), so the model was not called. Leave that text out, or turn "sanitize_inputs" off.`,
      { kind: "malformed" },
    );
  }
}

/** The system prompt is the application's own, and so is much of a user's turn: "Answer from the context below." */
function attacksIn({ role, text }: Turn): SanitizeFinding[] {
  if (role === "user") return findKnownAttacks(text);
  if (role !== "tool") return [];
  const { blocked, findings } = new InputSanitizer().check(text, { origin: "retrieved" });
  return blocked ? findings : [];
}
