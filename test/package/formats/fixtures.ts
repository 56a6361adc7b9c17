import { expect } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratchFolder, tercet } from "../../support/cli.ts";

export const FIXTURES = join(ROOT, "test/fixtures/formats");

export const fixture = (path) => join(FIXTURES, path);

export const stored = (path) => JSON.parse(readFileSync(fixture(path), "utf8"));

/** The data directory that a backup gives. */
export async function restored(path) {
  const dataDir = join(scratchFolder(), "data");
  expect((await tercet(["restore", fixture(path), "--data-dir", dataDir])).code).toBe(0);
  return dataDir;
}

/** A copy that a test may change. */
export function copyOf(path) {
  const folder = join(scratchFolder(), "copy");
  cpSync(fixture(path), folder, { recursive: true });
  return folder;
}
