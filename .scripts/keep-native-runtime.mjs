// Tercet's install script. On Linux x64, onnxruntime-node (1.17.3 to 1.31) downloads CUDA libraries from
// outside the npm registry after it is installed. Where that fails, npm deletes the whole package without
// a word, though its CPU runtime came complete from the registry. npm runs this script before that one,
// so it hard-links the runtime into a folder of our own, which worker/models falls back on.
// It downloads nothing, and does nothing where optional dependencies were left out.
import { copyFileSync, linkSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const SPARE = fileURLToPath(new URL("../.cache/native/node_modules", import.meta.url));
const OTHER_PLATFORMS = new Set(["darwin", "win32", "arm64"]);

function linkTree(from, to) {
  if (statSync(from).isDirectory()) {
    mkdirSync(to, { recursive: true });
    for (const name of readdirSync(from)) {
      if (!OTHER_PLATFORMS.has(name)) linkTree(join(from, name), join(to, name));
    }
    return;
  }
  try {
    linkSync(from, to);
  } catch {
    copyFileSync(from, to);
  }
}

function keepRuntime() {
  rmSync(SPARE, { recursive: true, force: true });
  const native = createRequire(import.meta.url).resolve("onnxruntime-node");
  const common = createRequire(native).resolve("onnxruntime-common");
  linkTree(join(dirname(native), ".."), join(SPARE, "onnxruntime-node"));
  linkTree(join(dirname(common), "../.."), join(SPARE, "onnxruntime-common"));
}

try {
  if (process.platform === "linux" && process.arch === "x64") keepRuntime();
} catch (error) {
  if (error.code !== "MODULE_NOT_FOUND")
    console.warn(`tercet: no spare native runtime was kept (${error.message}).`);
}
