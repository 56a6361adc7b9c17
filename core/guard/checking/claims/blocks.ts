// Finds the text in a Markdown answer that could assert something. It reads line by line, so that a
// half-written answer from a stream gives the same blocks as far as it goes.
import { type Span, trimSpan } from "../../text/sentences.ts";
import { isTableRule, tableCells } from "../../text/tables.ts";

export type Block = Span &
  (
    | { readonly kind: "prose" | "item" | "heading" }
    | { readonly kind: "row"; readonly header: readonly string[] }
  );

const FENCE = /^\s{0,12}(`{3,}|~{3,})\s{0,4}([\w-]*)[^`]*$/;
const PROSE_FENCES = /^(?:text|txt|plaintext|markdown|md)$/i;
const QUOTE = /^[\s>]*/;
const HEADING = /^#{1,6}\s+/;
const BOLD_LINE = /^(\*\*|__)[^*_.!]{1,80}\1:?\s*$/;
const ITEM =
  /^(?:[-*+•–·]\s+(?:\[[ xX]\]\s+)?|•|(?:\*\*)?(?:step \d{1,3}[:.]|\(?\d{1,3}[.)]|\(?[a-h]\))(?:\*\*)?(?:\s+|$))/i;
const REFERENCE = /^\[\^?\d{1,3}\]:?\s+(?:<?https?:|www\.)/;

/** The paragraphs, list items, headings and table rows of an answer, without their markers and without code. */
export function readBlocks(response: string): Block[] {
  const lines = response.split("\n");
  const blocks: Block[] = [];
  let fence: { marker: string; isCode: boolean } | undefined;
  let header: string[] | undefined;
  let mayContinue = false;
  let lineEnd = -1;
  for (const [index, whole] of lines.entries()) {
    lineEnd += whole.length + 1;
    const line = whole.replace(QUOTE, "");
    const from = (skipped: number): Span => trimSpan(response, lineEnd - line.length + skipped, lineEnd);
    const continues = mayContinue;
    mayContinue = false;

    const [, marker, language] = FENCE.exec(line) ?? [];
    if (marker && (!fence || marker.startsWith(fence.marker))) {
      fence = fence ? undefined : { marker, isCode: !PROSE_FENCES.test(language!) };
      continue;
    }
    if (!line.includes("|")) header = undefined;
    if (fence?.isCode || !/[\p{L}\d]/u.test(line) || REFERENCE.test(line)) continue;

    const lead = HEADING.exec(line) ?? ITEM.exec(line);
    if (header) blocks.push({ kind: "row", header, ...from(0) });
    else if (line.includes("|") && isTableRule(lines[index + 1] ?? "")) header = tableCells(line);
    else if (lead?.[0].startsWith("#") || BOLD_LINE.test(line))
      blocks.push({ kind: "heading", ...from(lead?.[0].length ?? 0) });
    else {
      if (continues && !lead) blocks.push({ ...blocks.pop()!, end: from(0).end });
      else blocks.push({ kind: lead ? "item" : "prose", ...from(lead?.[0].length ?? 0) });
      mayContinue = true;
    }
  }
  return blocks;
}
