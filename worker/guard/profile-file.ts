import { existsSync, readFileSync, statSync } from "node:fs";
import { decodeText } from "../../core/common/decode-text.ts";
import { TercetError } from "../../core/common/errors.ts";
import { parseAs, parseJson } from "../../core/common/parse.ts";
import { type ProfileFile, ProfileFileSchema } from "../../schemas/guard/config.ts";
import { fileError } from "../files/file-error.ts";

const MAX_PROFILE_BYTES = 2 ** 20;

/** Reads a profile file. A bare word that names no file is left to be a mistyped profile name. */
export function readProfile(path: string): ProfileFile | undefined {
  if (!/[./\\]/.test(path) && !existsSync(path)) return undefined;
  try {
    if (statSync(path).size > MAX_PROFILE_BYTES) {
      throw new TercetError("invalid_profile", `${path} is too large to be a profile. Check the path.`);
    }
    return parseAs(
      ProfileFileSchema,
      parseJson(decodeText(readFileSync(path), path), path),
      path,
      "invalid_profile",
    );
  } catch (cause) {
    throw fileError("read", path, cause);
  }
}
