import { parse } from "@humanwhocodes/momoa";
import { show } from "../words.ts";
import { positionsIn } from "./lines.ts";
import { JsonSyntaxError } from "./syntax-error.ts";

/** Says where and why `JSON.parse` refused a text, in the same words on every engine. */
export function explainSyntax(text: string, name: string, cause: unknown): JsonSyntaxError {
  const [offset, advice] = diagnose(text);
  const position = positionsIn(text)(offset);
  const message = `${name} is not JSON at line ${position.line}, column ${position.column}: ${advice}`;
  return new JsonSyntaxError(message, position, cause);
}

function diagnose(text: string): [offset: number, advice: string] {
  const end = text.trimEnd().length;
  if (end === 0) return [0, "it is empty. Check that it was saved."];
  const refused = offsetRefused(text);
  const open = unclosedString(text, refused);
  if (open !== undefined && open < end) {
    return text[open] === "\n" || text[open] === "\r"
      ? [open, "a string runs past the end of its line. Close its quotes, or write the line break as \\n."]
      : [open, `a string holds the control character ${show(text[open])}. Write it as that escape.`];
  }
  if (refused >= end || open !== undefined) {
    return [end, "it ends too soon. Check that it was not cut short, and that every bracket is closed."];
  }
  const [before, rest] = [text.slice(0, refused).trimEnd(), text.slice(refused, refused + 20)];
  if (/^(<{7}|={7}|>{7})/.test(rest)) return [refused, "it holds a merge conflict. Resolve it."];
  if (/^(\/[/*]|#)/.test(rest)) return [refused, "JSON has no comments. Remove this one."];
  if (/^['‘’“”]/.test(rest)) return [refused, 'JSON takes only straight double quotes (").'];
  if (/^,\s*[}\]]/.test(text.slice(refused))) return [refused, "remove this trailing comma."];
  if (before.endsWith(",") && /^[}\]]/.test(rest)) return [before.length - 1, "remove this trailing comma."];
  if (/["\]}\w]$/.test(before) && /^["{[]/.test(rest)) {
    return [before.length, "a comma or a colon is missing here."];
  }
  return [refused, `${show(/^\w+|./su.exec(rest)?.[0])} is not expected here. Mend the syntax.`];
}

function offsetRefused(text: string): number {
  try {
    parse(text);
    return text.length;
  } catch (error) {
    return (error as { offset?: number }).offset ?? text.length;
  }
}

/** Where a string that opens before `limit` meets a control character or the end. Momoa 3 reads on past both. */
function unclosedString(text: string, limit: number): number | undefined {
  let inside = false;
  for (let at = 0; at < text.length && at <= limit; at++) {
    if (text[at] === '"') inside = !inside;
    else if (inside && text[at] === "\\") at++;
    else if (inside && text[at]! < " ") return at;
  }
  return inside && limit >= text.length - 1 ? text.length : undefined;
}
