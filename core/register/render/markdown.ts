/** Makes a user's text inert in Markdown, and keeps it on one line so that it cannot leave a table cell. */
export function escapeMarkdown(text: string): string {
  // An underscore within a word is no emphasis, and names here are full of them.
  return text
    .replace(/\p{Cc}+/gu, " ")
    .replace(/[\\`*[\]<>|&~#@$]|(?<![a-z0-9])_|_(?![a-z0-9])|^[-+=]|(?<=^\d+)[.)]/gi, "\\$&");
}

/** A table of cells that are already escaped. */
export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
