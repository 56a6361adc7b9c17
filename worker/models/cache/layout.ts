// <cache>/models/<model>/ holds all that belongs to one hub model or one folder of the user's:
//   checkpoint-<revision>/  the publisher's files; for a user's folder, only their digests
//   tokenizer-<key>/        the compiled tokenizer
//   <precision>-<key>/      a graph and its weights
// A key digests all that the folder was made from, so nothing stale is ever read.
import { basename } from "node:path";
import { sha256HexSync } from "../../../core/common/digest.ts";

const LOCAL_PREFIX = "local@";
export const LOCAL_RECORD = "checkpoint-local";

export function hubEntry(name: string): string {
  return name.replace("/", "--");
}

/** What to call an entry. The hub allows no double hyphen in a name, so `hubEntry` can be undone. */
export function entryName(entry: string): string {
  return entry.startsWith(LOCAL_PREFIX) ? entry : entry.replace("--", "/");
}

export function localEntry(folder: string): string {
  return `${LOCAL_PREFIX}${basename(folder)
    .replace(/[^\w.]+/g, "-")
    .slice(0, 64)}-${shortKey(folder)}`;
}

export function shortKey(...parts: unknown[]): string {
  return sha256HexSync(JSON.stringify(parts)).slice(0, 12);
}
