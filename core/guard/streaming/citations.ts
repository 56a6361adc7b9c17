const CITATIONS = /^(?: ?\[\^?\d{1,3}(?:[,–-] ?\d{1,3}){0,9}\]){1,9}(?=\s|$)/;

/** The length of the "[2]" that a piece opens with. "It opened. [2] It closed." is cut before it, yet it belongs to the first sentence. */
export function leadingCitations(piece: string): number {
  return CITATIONS.exec(piece)?.[0].length ?? 0;
}
