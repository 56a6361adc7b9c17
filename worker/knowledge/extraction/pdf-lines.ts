// A PDF knows where its lines are, and not where its paragraphs end. A line is taken to run on when the
// first word of the next would not have fitted on it.
import { markdownTable } from "../../../core/knowledge/documents/markdown-table.ts";

/** A run of text, as PDF.js gives it. */
export interface TextRun {
  readonly str: string;
  readonly transform: readonly number[];
  readonly width: number;
  readonly hasEOL: boolean;
}

export interface Line {
  text: string;
  readonly left: number;
  right: number;
  readonly baseline: number;
  size: number;
  /** The text again, divided at wide gaps, as a table's row has them. */
  cells: string[];
}

/** These are in font sizes. */
const WIDE_GAP = 1.5;
const WIDEST_LEADING = 2.4;
/** In rows and in columns. Two columns are as often a form's labels and values, with no header. */
const SMALLEST_TABLE = 3;
const SHORTEST_WRAPPED_LINE = 25;
const BULLET = /^(?:[•◦▪‣*–-]|\d{1,2}[.)])\s/;

export function linesOf(runs: readonly TextRun[]): Line[] {
  const lines: Line[] = [];
  let line: Line | undefined;
  for (const { str, transform, width, hasEOL } of runs) {
    const [, , skew = 0, scale = 0, left = 0, baseline = 0] = transform;
    const size = Math.hypot(skew, scale);
    if (str.trim() === "") {
      if (line) line.cells[line.cells.length - 1] += str;
    } else if (line) {
      if (left - line.right > WIDE_GAP * size && !BULLET.test(`${line.cells.at(-1)!.trim()} `))
        line.cells.push(str);
      else line.cells[line.cells.length - 1] += str;
      line.right = left + width;
      line.size = Math.max(line.size, size);
    } else {
      line = { text: "", cells: [str], left, right: left + width, baseline, size };
      lines.push(line);
    }
    if (hasEOL) line = undefined;
  }
  for (const each of lines) each.text = each.cells.join(" ").replace(/\s+/g, " ").trim();
  return lines;
}

/** @param words The document's, in lower case. They tell a word's own hyphen from one that a line's end put in. */
export function reflow(lines: readonly Line[], words: ReadonlySet<string>): string {
  const joinBlock = (block: readonly Line[]): string => {
    const margin = block.reduce((most, { right }) => Math.max(most, right), 0);
    const endOf = (line: Line, next: Line | undefined): string => {
      if (!next) return line.text;
      return runsOn(line, next, margin) ? mend(line.text, next.text, words) : `${line.text}\n`;
    };
    return block.map((line, index) => endOf(line, block[index + 1])).join("");
  };
  return runsOf(lines, (run, line) => run[0]!.cells.length === line.cells.length)
    .flatMap((run) =>
      run.length >= SMALLEST_TABLE && run[0]!.cells.length >= SMALLEST_TABLE
        ? `${markdownTable(run.map(({ cells }) => cells))}\n`
        : runsOf(run, continuesBlock).map(joinBlock),
    )
    .join("\n");
}

function runsOf(lines: readonly Line[], continues: (run: readonly Line[], line: Line) => boolean): Line[][] {
  const runs: Line[][] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run && continues(run, line)) run.push(line);
    else runs.push([line]);
  }
  return runs;
}

/** A block's lines have one size, and a steady distance. */
function continuesBlock(block: readonly Line[], line: Line): boolean {
  const last = block.at(-1)!;
  const drop = last.baseline - line.baseline;
  const leading = (block.at(-2)?.baseline ?? Infinity) - last.baseline;
  const isSameSize = Math.abs(last.size - line.size) < 0.1 * line.size;
  return isSameSize && drop > 0 && drop < Math.min(1.2 * leading, WIDEST_LEADING * line.size);
}

function runsOn(line: Line, next: Line, margin: number): boolean {
  if (line.cells.length > 1 || line.text.length < SHORTEST_WRAPPED_LINE || BULLET.test(next.text))
    return false;
  const firstWord = ((next.right - next.left) * (`${next.text} `.indexOf(" ") + 2)) / next.text.length;
  return line.right + firstWord > margin;
}

/** A line, ready for the next to be appended. */
function mend(line: string, next: string, words: ReadonlySet<string>): string {
  if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}。、，]$/u.test(line)) return line;
  if (!/\S[-‐]$/.test(line)) return `${line} `;
  const head = /\p{L}+(?=.$)/u.exec(line.slice(-40))?.[0].toLowerCase();
  const tail = /^\p{Ll}+/u.exec(next)?.[0];
  const isCompound = !head || !tail || (!words.has(head + tail) && (words.has(head) || words.has(tail)));
  return isCompound ? line : line.slice(0, -1);
}

/** The words that stand whole: the halves of one that a line's end divided do not count. */
export function wordsOf(pages: readonly (readonly Line[])[]): Set<string> {
  const text = pages.flatMap((lines) => lines.map((line) => line.text)).join("\n");
  const whole = text.toLowerCase().replace(/(?<!\p{L})\p{L}+[-‐]\n\p{L}+/gu, " ");
  return new Set(whole.match(/\p{L}+/gu));
}
