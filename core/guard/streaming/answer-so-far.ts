const KEPT = 3000;
const FENCE = /^[\s>]*(`{3,}|~{3,})[^`]*$/;

/**
 * The context that a sentence is checked in: the end of the answer so far. Of what falls away, an open
 * code fence and an open table's header stay, since they decide how later lines are read.
 */
export function extendAnswer(answer: string, piece: string): string {
  const text = answer + piece;
  if (text.length <= 2 * KEPT) return text;
  const lineEnd = text.indexOf("\n", text.length - KEPT);
  const cut = lineEnd < 0 || lineEnd > text.length - KEPT / 2 ? text.length - KEPT : lineEnd + 1;
  let fence: { line: string; marker: string } | undefined;
  let table: string[] = [];
  for (const line of text.slice(0, cut).replace(/\n$/, "").split("\n")) {
    const marker = FENCE.exec(line)?.[1];
    if (marker && (!fence || marker.startsWith(fence.marker))) fence = fence ? undefined : { line, marker };
    table = line.includes("|") ? [...table, line].slice(0, 2) : [];
  }
  const open = fence ? [fence.line] : table;
  return open.map((line) => `${line.slice(0, KEPT / 4)}\n`).join("") + text.slice(cut);
}
