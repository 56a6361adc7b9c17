import type { SanitizeFinding } from "../../../schemas/safety.ts";

/** A global pattern, and what a match of it means. */
export interface Rule extends Pick<SanitizeFinding, "kind" | "score" | "detail"> {
  pattern: RegExp;
  /** For what a pattern cannot say. */
  holds?(match: string): boolean;
}

export function* applyRules(rules: readonly Rule[], text: string): Generator<SanitizeFinding> {
  for (const { kind, score, detail, pattern, holds } of rules) {
    for (const { 0: match, index: start } of text.matchAll(pattern)) {
      if (!holds || holds(match)) yield { kind, start, end: start + match.length, score, detail };
    }
  }
}
