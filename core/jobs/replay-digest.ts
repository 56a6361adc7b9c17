import type { Fields } from "../../schemas/jobs/fields.ts";
import { DECLARATION } from "../../schemas/jobs/operations.ts";
import { canonicalJson, sha256HexSync } from "../common/digest.ts";
import type { Content } from "./content.ts";
import { fromJsonBytes } from "./json-bytes.ts";

/** The largest declaration that the first admission message could carry inline. */
export const MOST_INLINE_BYTES = 64 * 2 ** 10;

/**
 * Identifies a request, to tell a repeat from another use of its mutation identity. A small declaration
 * counts inline, so that it has one digest under either admission message; a large one counts by its own.
 */
export function replayDigest(action: string, request: Fields, declaration?: Content): string {
  const inline = declaration && declaration.bytes <= MOST_INLINE_BYTES;
  const identity = inline
    ? { action, request: { ...request, [DECLARATION]: fromJsonBytes(declaration.data) } }
    : { action, request, declaration_sha256: declaration?.sha256 };
  return sha256HexSync(canonicalJson(identity));
}
