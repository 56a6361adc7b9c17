import type { ReviewRequest } from "../../../../schemas/guard/review.ts";

export interface Texts {
  readonly source: string;
  readonly prompt: string;
  readonly response: string;
}

export const NO_TEXTS: Texts = { source: "", prompt: "", response: "" };

export const hasText = (text: string): boolean => /\S/.test(text);

/** Undefined until there is both a source and an answer. */
export function requestOf({ source, prompt, response }: Texts): ReviewRequest | undefined {
  if (!hasText(source) || !hasText(response)) return undefined;
  return { source, response, ...(hasText(prompt) && { prompt }) };
}
