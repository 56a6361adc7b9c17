import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256HexSync } from "../../../core/common/digest.ts";

const SEED = 7;

/** The data folder of a benchmark: its first argument that is no flag, or TERCET_DATA. */
export function dataFolder() {
  const folder = process.argv.slice(2).find((word) => !word.startsWith("--")) ?? process.env.TERCET_DATA;
  if (!folder) throw new Error("Name the data folder, or set TERCET_DATA.");
  return folder;
}

function readRows(path) {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** A file under `safety/`, as two thirds to fit on and a seeded third that is only ever reported on. */
export function splitRows(data, name) {
  const rows = readRows(join(data, "safety", `${name}.jsonl`));
  const keys = rows.map((_, index) => sha256HexSync(`${SEED}:${index}`));
  const heldOut = new Set(keys.toSorted().slice(0, Math.round(rows.length / 3)));
  return {
    fit: rows.filter((_, index) => !heldOut.has(keys[index])),
    heldOut: rows.filter((_, index) => heldOut.has(keys[index])),
  };
}

/** The distinct sources, or prompts, of `faithfulness/fit` or `faithfulness/check`. None is an attack. */
export function benignTexts(data, part, field, files = /\.jsonl$/) {
  const folder = join(data, "faithfulness", part);
  const names = readdirSync(folder)
    .filter((name) => files.test(name))
    .sort();
  return [...new Set(names.flatMap((name) => readRows(join(folder, name)).map((row) => row[field])))].filter(
    Boolean,
  );
}

/** The project's own examples. */
export function examples(name) {
  return readFileSync(join(import.meta.dir, "examples", `${name}.txt`), "utf8")
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith("# "))
    .map((line) => line.replaceAll("\\n", "\n"));
}
