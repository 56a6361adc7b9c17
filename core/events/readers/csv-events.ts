import { findCsvHeader, findCsvRow, forEachCsvRow } from "../../common/csv.ts";
import { decodeText } from "../../common/decode-text.ts";
import { badValue, EVENT_COLUMNS, EVENT_HEADINGS, finishTable, storeEvent, unitOf } from "./columns.ts";
import { allocateEvents, type Events, type TimeOrigin, unsupported } from "./events.ts";

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const POLARITY_WORDS = new Map([
  ["true", 1],
  ["on", 1],
  ["false", 0],
  ["off", 0],
]);

/** Decodes a table with headings for x, y, polarity and time, or with just those four columns in order. */
export function decodeCsvEvents(bytes: Uint8Array, name: string, origin: TimeOrigin): Events {
  const text = decodeText(bytes, name);
  const named = findCsvHeader(text, name, EVENT_HEADINGS, EVENT_COLUMNS);
  const header = named ?? impliedHeader(text, name);
  const positions = EVENT_COLUMNS.map((column, position) => named?.positions[column] ?? position);
  const decimalComma = header.separator !== ",";

  const events = allocateEvents(countLines(text), name);
  let count = 0;
  forEachCsvRow(text, name, header, ({ line, cells }) => {
    if (cells[0]!.startsWith("#")) return;
    const row = positions.map((position) => cells[position] ?? "");
    const [x, y, polarity, time] = row.map((cell) => parseNumber(cell, decimalComma));
    const sign = POLARITY_WORDS.get(row[2]!.toLowerCase()) ?? polarity!;
    const fault = storeEvent(events, count++, x!, y!, sign, time!);
    if (fault) throw badValue(`${name}, line ${line}`, fault, row[EVENT_COLUMNS.indexOf(fault)]!);
  });
  return finishTable(events, count, unitOf(header.cells[positions[3]!]!), origin);
}

/** A table without headings must open with its first event: anything above could be headings we misread. */
function impliedHeader(text: string, name: string): { line: number; cells: string[]; separator: string } {
  const first = findCsvRow(
    text,
    (cells) => cells.some(Boolean) && !cells[0]!.startsWith("#") && cells.length >= 4,
  );
  if (!first || Number.isNaN(parseNumber(first.cells[0]!, false))) {
    throw unsupported(
      name,
      "is not a table of events. Give it the header x,y,polarity,t_ms (or t_us, or t_s).",
    );
  }
  return { line: first.line - 1, cells: [...EVENT_COLUMNS], separator: first.separator };
}

function parseNumber(cell: string, decimalComma: boolean): number {
  const text = decimalComma ? cell.replace(",", ".") : cell;
  return DECIMAL.test(text) ? Number(text) : Number.NaN;
}

function countLines(text: string): number {
  const lineEnd = /[\r\n]+/g;
  let lines = 1;
  while (lineEnd.test(text)) lines++;
  return lines;
}
