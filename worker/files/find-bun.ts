import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The Bun that is running this, else the packaged one, else the one on PATH. */
export function findBun(): string {
  if (process.versions.bun) return process.execPath;
  try {
    const require = createRequire(import.meta.url);
    const manifest = require.resolve("bun/package.json");
    return join(dirname(manifest), require(manifest).bin.bun);
  } catch {
    return "bun";
  }
}
