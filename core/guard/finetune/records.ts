import { findCsvHeader, readCsv } from "../../common/csv.ts";
import { TercetError } from "../../common/errors.ts";
import { parseJson } from "../../common/parse.ts";

/** The text of a file, and what to call it in an error. */
export interface DataFile {
  readonly name: string;
  readonly text: string;
}

/** A row that has not been checked yet. */
export interface RawRecord {
  readonly line: number;
  /** Its fields, by their names in lower case. Throws where the row cannot be read. */
  fields(): Record<string, unknown>;
}

const HEADINGS = {
  premise: ["premise", "sentence1"],
  hypothesis: ["hypothesis", "sentence2"],
  source: ["source"],
  response: ["response"],
  prompt: ["prompt"],
  label: ["label", "gold_label"],
  group: ["group"],
  unsupported_spans: ["unsupported_spans"],
};
const REQUIRED = [
  ["premise", "hypothesis", "label"],
  ["source", "response", "label"],
] as const;

/** The rows of JSON Lines or of a table. The content decides which it is, not the file's name. */
export function readRecords({ name, text }: DataFile): RawRecord[] {
  // `trim` also drops the byte-order marks that joining files leaves at the start of a line.
  const lines = text.split(/\r\n?|\n/).flatMap((raw, at) => {
    const content = raw.trim();
    return content === "" || /^(#|\/\/|```)/.test(content) ? [] : [{ line: at + 1, content }];
  });
  if (lines[0]?.content.startsWith("{"))
    return lines.map(({ line, content }) => ({ line, fields: () => jsonFields(content) }));

  const required = REQUIRED.find((columns) => findCsvHeader(text, name, HEADINGS, columns));
  if (required) {
    return readCsv(text, name, HEADINGS, required).map(({ line, values }) => ({
      line,
      fields: () => cellFields(values, required),
    }));
  }
  const problem = lines[0]?.content.startsWith("[")
    ? "is one JSON array. Put one object on each line, as `jq -c '.[]'` does."
    : `${lines[0] ? "is neither JSON Lines nor CSV with a header" : "is empty"}. Give each row ${REQUIRED.map((names) => names.join(", ")).join("; or ")}.`;
  throw new TercetError("no_rows", `${name} ${problem}`, { kind: "malformed" });
}

function jsonFields(line: string): Record<string, unknown> {
  const row = parseJson(line.replace(/,$/, ""), "The row");
  const given = new Map(Object.entries(row ?? {}).map(([key, value]) => [key.trim().toLowerCase(), value]));
  return Object.fromEntries(
    Object.entries(HEADINGS).flatMap(([field, names]) => {
      const name = names.find((candidate) => given.has(candidate));
      return name ? [[field, given.get(name)]] : [];
    }),
  );
}

function cellFields(cells: Record<string, string>, required: readonly string[]): Record<string, unknown> {
  const { label = "", unsupported_spans: spans } = cells;
  return {
    ...Object.fromEntries(Object.entries(cells).filter(([name, cell]) => cell || required.includes(name))),
    // As spreadsheets and pandas write them.
    label: label
      .replace(/^true$/i, "1")
      .replace(/^false$/i, "0")
      .replace(/\.0$/, ""),
    unsupported_spans: spans
      ? spans.startsWith("[")
        ? parseJson(spans, '"unsupported_spans"')
        : [spans]
      : [],
  };
}
