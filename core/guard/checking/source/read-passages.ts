// A source may be prose, JSON, a table, or a mixture, as a retrieved context often is. This finds
// the structured parts at line starts and puts them into words; all else is prose.
import { isTableRule, rowStatements, tableCells } from "../../text/tables.ts";
import { jsonPassages } from "./json-words.ts";
import type { Passage } from "./passage.ts";
import { prosePassages } from "./prose.ts";

interface Structure {
  readonly passages: Passage[];
  readonly end: number;
}

/** Text that only looks like JSON is scanned at most this often, which keeps the reading linear. */
const MOST_FALSE_STARTS = 8;
const FEWEST_TABLE_LINES = 2;

/** Terminal colour codes and invisible characters, which pasting brings along. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape character is what it looks for
const INVISIBLE = /\x1b\[[\d;]{0,20}m|[\u00ad\u200b\u2060\ufeff]/g;

export function readPassages(text: string): Passage[] {
  const source = text
    .replace(INVISIBLE, "")
    .replace(/[\u00a0\u2007\u2009\u202f]/g, " ")
    .replace(/\r\n?/g, "\n");
  const parts: Passage[][] = [];
  let proseStart = 0;
  let falseStarts = 0;
  for (let at = 0; at < source.length; ) {
    const line = lineAt(source, at);
    const json =
      falseStarts < MOST_FALSE_STARTS
        ? /^\s{0,16}(?:[\w ]{1,30}: )?(?=\{\s*(?:"|$)|\[\s*(?:[{"]|$))/.exec(line)
        : null;
    const structure = json ? readJson(source, at + json[0].length) : readTable(source, at, line);
    if (structure) {
      parts.push(
        prosePassages(source.slice(proseStart, at + (json?.[0].length ?? 0))),
        structure.passages.map((passage) => ({ ...passage, isField: true })),
      );
      proseStart = structure.end;
    } else if (json) falseStarts++;
    at = structure ? structure.end + lineAt(source, structure.end).length + 1 : at + line.length + 1;
  }
  return [...parts, prosePassages(source.slice(proseStart))].flat();
}

function lineAt(source: string, start: number): string {
  const end = source.indexOf("\n", start);
  return source.slice(start, end < 0 ? undefined : end);
}

function readJson(source: string, start: number): Structure | undefined {
  let depth = 0;
  let inString = false;
  for (let at = start; at < source.length; at++) {
    const char = source[at];
    if (inString && char === "\\") at++;
    else if (char === '"') inString = !inString;
    else if (!inString && (char === "{" || char === "[")) depth++;
    else if (!inString && (char === "}" || char === "]") && --depth === 0) {
      try {
        return { passages: jsonPassages(JSON.parse(source.slice(start, at + 1))), end: at + 1 };
      } catch {
        return undefined;
      }
    }
  }
  return undefined;
}

function readTable(source: string, start: number, first: string): Structure | undefined {
  if (!/[|\t,;]/.test(first)) return undefined;
  let end = start + first.length;
  const second = lineAt(source, end + 1);
  const isMarkdown = first.includes("|") && isTableRule(second);
  const separator = isMarkdown
    ? "|"
    : ["\t", ",", ";"].find((mark) => isHeader(delimitedCells(first, mark), mark, first, second));
  if (!separator) return undefined;
  const cellsOf = (line: string): string[] =>
    isMarkdown ? tableCells(line) : delimitedCells(line, separator);
  const header = cellsOf(first);
  if (isMarkdown) end += second.length + 1;
  const passages: Passage[] = [];
  let lines = 1;
  for (let line = lineAt(source, end + 1); line.includes(separator); line = lineAt(source, end + 1)) {
    const cells = cellsOf(line);
    if (!isMarkdown && cells.length !== header.length) break;
    for (const statement of rowStatements(header, cells))
      for (const passage of prosePassages(`${statement}.`)) passages.push(passage);
    end += line.length + 1;
    lines++;
  }
  return lines >= FEWEST_TABLE_LINES ? { passages, end } : undefined;
}

/** Prose has commas too, but with spaces after them, long stretches between them and a full stop at the end. */
function isHeader(cells: string[], separator: string, line: string, next: string): boolean {
  if (
    cells.length < 2 ||
    /[.!?:,;]\s*$/.test(line) ||
    delimitedCells(next, separator).length !== cells.length
  )
    return false;
  if (line.includes(`${separator} `) && (/\d/.test(line) || !/\d/.test(next))) return false;
  return cells.every((cell) => /^\p{L}.{0,30}$|^\d{4}$/u.test(cell) && cell.split(" ").length <= 3);
}

function delimitedCells(line: string, separator: string): string[] {
  const cells = [""];
  for (const [index, part] of line.split('"').entries()) {
    const [head, ...tail] = index % 2 === 1 ? [part] : part.split(separator);
    cells[cells.length - 1] += head!;
    for (const cell of tail) cells.push(cell);
  }
  return cells.map((cell) => cell.trim());
}
