import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratchFolder } from "../../support/cli.ts";

export const FIXTURES = join(ROOT, "test/fixtures/formats");

export const fixture = (path) => join(FIXTURES, path);

/** A copy that a test may change. */
export function copyOf(path) {
  const folder = join(scratchFolder(), "copy");
  cpSync(fixture(path), folder, { recursive: true });
  return folder;
}
