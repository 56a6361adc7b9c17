import { TercetError } from "../../common/errors.ts";

/** An HTTP address from the configuration. Errors leave the value out, since it may hold a secret. */
export function readAddress(text: string, setting: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new TercetError(
      "invalid_config",
      `"${setting}" must be an address that starts with http:// or https://.`,
    );
  }
  if (url.username || url.password) {
    throw new TercetError(
      "invalid_config",
      `"${setting}" holds a user name or a password. Send a key in its place.`,
    );
  }
  return url;
}

/** A key as it can go in a header. One read from a file often ends in a line break. */
export function checkKey(key: string | undefined, setting: string): string | undefined {
  const trimmed = key?.trim();
  if (trimmed === undefined || /^[!-~]*$/.test(trimmed)) return trimmed;
  throw new TercetError(
    "invalid_config",
    `"${setting}" must be printable ASCII without spaces. Copy the key again.`,
  );
}
