import { type LabelledRow, LabelledRowSchema } from "../../../schemas/guard/labelled-row.ts";
import { TercetError } from "../../common/errors.ts";
import { parseAs, parseJson } from "../../common/parse.ts";

/** A blank line, a comment or a Markdown fence. */
const NOT_A_ROW = /^($|#|\/\/|```)/;

export interface NumberedRow extends LabelledRow {
  readonly line: number;
}

export interface BadRow {
  readonly line: number;
  readonly detail: string;
}

/** Reads JSON Lines up to `limit` good rows. A bad line is set aside, and the rest are still read. */
export function readRows(
  text: string,
  name: string,
  limit = Number.POSITIVE_INFINITY,
): { rows: NumberedRow[]; bad: BadRow[] } {
  if (/^\s*\[\s*\{/.test(text)) {
    throw new TercetError(
      "not_json_lines",
      `${name} is one JSON array. Put one object on each line, as \`jq -c '.[]'\` does.`,
    );
  }
  const rows: NumberedRow[] = [];
  const bad: BadRow[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (rows.length >= limit) break;
    // `trim` also drops the byte-order marks that joining files leaves at the start of a line.
    const json = line.trim().replace(/,$/, "");
    if (NOT_A_ROW.test(json)) continue;
    try {
      rows.push({
        ...parseAs(LabelledRowSchema, withPlainKeys(parseJson(json, "The row")), "The row"),
        line: index + 1,
      });
    } catch (error) {
      if (!(error instanceof TercetError)) throw error;
      bad.push({ line: index + 1, detail: error.message });
    }
  }
  return { rows, bad };
}

/** A sheet's headings often come through as "Source" or "LABEL". The exact name wins over those. */
function withPlainKeys(row: unknown): unknown {
  if (typeof row !== "object" || row === null || Array.isArray(row)) return row;
  return {
    ...Object.fromEntries(Object.entries(row).map(([key, value]) => [key.trim().toLowerCase(), value])),
    ...row,
  };
}
