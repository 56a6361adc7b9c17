// Builds all that the package ships into dist/: JavaScript and types for every source file.
import { chmodSync, rmSync } from "node:fs";
import { $ } from "bun";
import { bundleBrowserScorer } from "./bundle-browser-scorer.ts";
import { bundleRegisterCheck } from "./bundle-register-check.ts";

rmSync("dist", { recursive: true, force: true });
await import("./build-kernels.ts");
await $`tsc --noEmit false --noCheck`;
await $`cp -R worker/events/native/assets dist/worker/events/native/assets`;
await bundleRegisterCheck("dist");
await bundleBrowserScorer("dist/browser");
chmodSync("dist/apps/cli/main.js", 0o755);
