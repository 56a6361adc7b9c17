// Builds all that the package ships into dist/: JavaScript and types for every source file.
import { chmodSync, rmSync } from "node:fs";
import { $ } from "bun";

rmSync("dist", { recursive: true, force: true });
await $`tsc --noEmit false --noCheck`;
chmodSync("dist/apps/cli/main.js", 0o755);
