import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { TercetError } from "../../../core/common/errors.ts";
import { BROWSER_RUNTIMES } from "../../../schemas/model-bundle.ts";

const { resolve } = createRequire(import.meta.url);

export interface BrowserFiles {
  readonly runtime: Uint8Array;
  readonly gpu_runtime: Uint8Array;
  /** By file name. */
  readonly scripts: ReadonlyMap<string, Uint8Array>;
}

/** All that a page needs beside the model, from the installed packages: it takes nothing from a CDN. */
export async function readBrowserFiles(): Promise<BrowserFiles> {
  const ort = dirname(resolve("onnxruntime-web/ort-wasm-simd-threaded.wasm"));
  const own = join(dirname(resolve("tercet/package.json")), "dist", "browser");
  const built = await readdir(own).catch((cause) => {
    throw new TercetError("not_built", "The browser's scripts are not built. Run `npm run build`.", {
      cause,
    });
  });
  const scripts = new Map<string, Uint8Array>();
  for (const name of built) scripts.set(name, await readFile(join(own, name)));
  for (const { script, source } of Object.values(BROWSER_RUNTIMES))
    scripts.set(script, await readFile(join(ort, source)));
  return {
    runtime: await readFile(join(ort, "ort-wasm-simd-threaded.wasm")),
    gpu_runtime: await readFile(join(ort, "ort-wasm-simd-threaded.asyncify.wasm")),
    scripts,
  };
}
