import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";
import { needsData } from "./needs.ts";

const UNPACKED = join(ROOT, ".cache/events");

/** The root of a real event dataset, unpacked once into an ignored folder; undefined without the data. */
export function needsEventRoot(name) {
  const unpack = needsData("unpack");
  if (!unpack) return undefined;
  if (!existsSync(UNPACKED)) {
    const draft = `${UNPACKED}.draft-${process.pid}`;
    mkdirSync(draft, { recursive: true });
    const { success, stderr } = Bun.spawnSync(["sh", unpack, draft]);
    if (!success) throw new Error(`Cannot unpack the event data: ${stderr}`);
    // Another run of the tests may have got there first.
    if (existsSync(UNPACKED)) rmSync(draft, { recursive: true });
    else renameSync(draft, UNPACKED);
  }
  return join(UNPACKED, name);
}
