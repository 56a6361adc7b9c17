import type { GuardConfig } from "../../../schemas/guard/config.ts";
import { TercetError } from "../../common/errors.ts";
import { InputSanitizer } from "../safety/input-sanitizer.ts";
import type { Turn } from "./conversation.ts";

/** Refuses a conversation whose user or tool turns carry an injection. The system prompt is the application's own. */
export function screenInputs(turns: readonly Turn[], { sanitize_inputs, policy }: GuardConfig): void {
  if (!sanitize_inputs || policy === "observe") return;
  const sanitizer = new InputSanitizer();
  for (const { role, text } of turns) {
    if (role !== "user" && role !== "tool") continue;
    const { blocked, findings } = sanitizer.check(text, { origin: role === "user" ? "prompt" : "retrieved" });
    if (!blocked) continue;
    const kinds = [...new Set(findings.map(({ kind }) => kind))].join(", ");
    throw new TercetError(
      "input_blocked",
      `The sanitizer blocked ${role === "user" ? "a user's message" : "a retrieved text"} (${kinds}), so the model was not called. Leave that text out, or turn "sanitize_inputs" off.`,
      { kind: "malformed" },
    );
  }
}
