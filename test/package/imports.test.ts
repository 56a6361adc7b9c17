// Holds the source to the import table of docs/architecture.md.
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { ROOT } from "../support/cli.ts";

/** What each folder may import besides itself. The longest matching folder decides. */
const MAY_IMPORT = {
  schemas: [],
  core: ["schemas", "core/common"],
  "core/guard": ["schemas", "core/common", "core/models", "core/knowledge"],
  "core/knowledge": ["schemas", "core/common", "core/models", "core/guard"],
  "core/events": ["schemas", "core/common", "core/models", "core/spiking"],
  "core/spiking": ["schemas", "core/common", "core/models", "core/events"],
  "core/register": ["schemas", "core/common", "core/models"],
  edge: ["schemas", "core"],
  worker: ["schemas", "core", "edge"],
  apps: ["schemas", "core", "edge", "worker", "apps"],
  "apps/web": ["schemas", "core"],
};
const PORTABLE = ["schemas", "core", "edge", "apps/web"];

const within = (path, folder) => path.startsWith(`${folder}/`);

/** Why `file` may not import `specifier`, if it may not. */
function violation(file, specifier) {
  if (!specifier.startsWith(".")) {
    if (within(file, "schemas") && specifier !== "valibot") return "schemas import valibot alone";
    const isRuntime = /^(?:node:|bun(?::|$))/.test(specifier);
    return isRuntime && PORTABLE.some((folder) => within(file, folder))
      ? "portable code uses no runtime's modules"
      : undefined;
  }
  const folder = Object.keys(MAY_IMPORT).findLast((candidate) => within(file, candidate));
  const own = folder === "core" ? file.split("/", 2).join("/") : folder;
  const target = posix.join(posix.dirname(file), specifier);
  return [own, ...MAY_IMPORT[folder]].some((allowed) => within(target, allowed))
    ? undefined
    : `${own} may not import it`;
}

/** Read by pattern, since a transpiler drops the imports of types. */
function importsOf(source) {
  const code = source.replace(/^\s*(?:\/\/|\/?\*).*$/gm, "");
  return [...code.matchAll(/(?:^(?:import|export|\})[^"\n]*from |^import |\bimport\(\s*)"([^"]+)"/gm)].map(
    (match) => match[1],
  );
}

describe("the import table", () => {
  test("holds for every source file", () => {
    const files = [...new Bun.Glob("{apps,core,edge,schemas,worker}/**/*.{ts,tsx}").scanSync(ROOT)];
    const sources = files.filter((file) => !file.endsWith(".test.ts"));
    const found = sources.flatMap((file) =>
      importsOf(readFileSync(join(ROOT, file), "utf8")).flatMap((specifier) => {
        const reason = violation(file, specifier);
        return reason ? `${file} imports ${specifier}: ${reason}` : [];
      }),
    );
    expect(sources.length).toBeGreaterThan(100);
    expect(found).toEqual([]);
  });

  test.each([
    ["core/register/a.ts", 'import { x } from "../guard/b.ts";'],
    ["core/jobs/a.ts", 'import type { X } from "../spiking/b.ts";'],
    ["core/models/a.ts", 'import {\n  x,\n} from "../guard/b.ts";'],
    ["core/guard/a.ts", 'const fs = await import("node:fs");'],
    ["edge/a.ts", 'export * from "../worker/b.ts";'],
    ["schemas/a.ts", 'import "hono";'],
    ["worker/a.ts", 'import x from "../apps/cli/b.ts";'],
    ["apps/web/a.ts", 'import x from "../../edge/b.ts";'],
  ])("refuses in %s: %s", (file, source) => {
    expect(violation(file, importsOf(source)[0])).toBeString();
  });
});
