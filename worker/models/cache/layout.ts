// <cache>/models/<model>/ holds all that belongs to one hub model or one folder of the user's:
//   checkpoint-<revision>/  the publisher's files; for a user's folder, only their digests
//   tokenizer-<key>/        the compiled tokenizer
//   <precision>-<key>/      a graph and its weights
// A key digests all that the folder was made from, so nothing stale is ever read.
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { sha256HexSync } from "../../../core/common/digest.ts";

export const LOCAL_PREFIX = "local@";

export function modelsFolder(cacheDir: string | undefined): string {
  const { TERCET_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(
    cacheDir || TERCET_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "tercet"),
    "models",
  );
}

/** The hub allows no double hyphen in a name, so this can be undone. */
export function hubEntry(name: string): string {
  return name.replace("/", "--");
}

export function localEntry(folder: string): string {
  return `${LOCAL_PREFIX}${basename(folder)
    .replace(/[^\w.]+/g, "-")
    .slice(0, 64)}-${shortKey(folder)}`;
}

export function shortKey(...parts: unknown[]): string {
  return sha256HexSync(JSON.stringify(parts)).slice(0, 12);
}
