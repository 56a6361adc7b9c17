/** Terminal colour codes and invisible characters, which pasting brings along. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape character is what it looks for
const INVISIBLE = /\x1b\[[\d;]{0,20}m|[\u00ad\u200b\u2060\ufeff]/g;
const FIXED_SPACES = /[\u00a0\u2007\u2009\u202f]/g;
const FULL_WIDTH = /[０-９Ａ-Ｚａ-ｚ＄％]+/g;

/** The text as a reader sees it: nothing invisible, and spaces, digits and letters in their usual form. */
export function plainCharacters(text: string): string {
  return text
    .replace(INVISIBLE, "")
    .replace(FIXED_SPACES, " ")
    .replace(FULL_WIDTH, (wide) => wide.normalize("NFKC"));
}
