/** Whether a line is the `|---|---|` under a Markdown table's header. */
export function isTableRule(line: string): boolean {
  return /^[\s|:-]+$/.test(line) && line.includes("|") && line.includes("-");
}

/** The cells of a Markdown table row, without emphasis. */
export function tableCells(line: string): string[] {
  const cells = line
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/);
  return cells.map((cell) => cell.replace(/\*\*|`/g, "").trim());
}

/** A table row as statements about its first cell: "The height of Eiffel Tower is 330 m". */
export function rowStatements(header: readonly string[], cells: readonly string[]): string[] {
  const [subject = "", ...values] = cells;
  // "The revenue of 2023" needs its column's name to be understood; a name stands alone.
  const owner = /\p{L}{2}/u.test(subject) ? subject : `${header[0] ?? ""} ${subject}`.trim();
  const statements = values.flatMap((value, index) => {
    const column = (header[index + 1] ?? "").replaceAll("_", " ");
    if (!/[\p{L}\d]/u.test(value)) return [];
    return /^(?:value|details?|description|)$/i.test(column)
      ? `${owner}: ${value}`
      : `The ${column} of ${owner} is ${value}`;
  });
  return statements.length > 0 ? statements : [subject];
}
