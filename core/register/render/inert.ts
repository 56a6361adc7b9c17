/**
 * A user's text on one line, with no character that a terminal would obey or that would reorder its
 * neighbours. Each is replaced by one other, so that columns hold.
 */
export function inert(text: string): string {
  return text.replace(/[\t-\r\u2028\u2029]/g, " ").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}
