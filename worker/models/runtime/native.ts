import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Ort } from "../../../core/models/runtime/ort-session.ts";

const require = createRequire(import.meta.url);
const DISCRETE_GPU_VENDORS = ["0x10de", "0x1002"];

export const NATIVE_REMEDY = "Install it with `ONNXRUNTIME_NODE_INSTALL=skip npm install onnxruntime-node`.";

/** The entry of onnxruntime-node, or of the spare that our install script keeps in case npm drops it. */
function nativeEntry(): string | undefined {
  try {
    return require.resolve("onnxruntime-node");
  } catch {
    const root = dirname(require.resolve("tercet/package.json"));
    const spare = join(root, ".cache/native/node_modules/onnxruntime-node/dist/index.js");
    return existsSync(spare) ? spare : undefined;
  }
}

export function nativeInstalled(): boolean {
  return nativeEntry() !== undefined;
}

export function loadNative(): Ort {
  return require(nativeEntry() ?? "onnxruntime-node");
}

export function hasNvidiaDriver(): boolean {
  return existsSync("/dev/nvidiactl") || existsSync("/dev/dxg");
}

/** Whether WebGPU would find a GPU worth using. It would as readily take a software adapter, which is far slower than the CPU. */
export function hasFastGpu(): boolean {
  if (process.platform === "darwin") return process.arch === "arm64";
  try {
    return readdirSync("/sys/class/drm")
      .filter((name) => name.startsWith("renderD"))
      .some((name) =>
        DISCRETE_GPU_VENDORS.includes(readFileSync(`/sys/class/drm/${name}/device/vendor`, "utf8").trim()),
      );
  } catch {
    return false;
  }
}
