import { TercetError } from "../../core/common/errors.ts";
import { parseJson } from "../../core/common/parse.ts";
import { inputName, readText } from "./read-input.ts";

/** A longer file was not written by hand, and finding its fault would take long. */
const LONGEST_EXPLAINED = 2 ** 20;

/** `readText`, parsed. A fault of syntax is given with its line and column. */
export async function readJsonFile(path: string, maxBytes: number): Promise<unknown> {
  const name = inputName(path);
  const text = await readText(path, maxBytes);
  try {
    return parseJson(text, name);
  } catch (error) {
    if (text.length > LONGEST_EXPLAINED) throw error;
    const { explainSyntax } = await import("../../core/common/json/explain-syntax.ts");
    const { code, message, kind } = explainSyntax(text, name, error);
    throw new TercetError(code, message, { kind, cause: error });
  }
}
