import { type CalibratedNli, openBundledNli } from "../../core/guard/backends/bundled-nli.ts";
import type { Assets } from "../../core/models/bundle/parts.ts";

/** The prepared model on Bun, Deno and Node, where ONNX Runtime reads its WebAssembly from its own package. */
export function wasmModel(assets: Assets): () => Promise<CalibratedNli> {
  return () =>
    openBundledNli(assets, async () => {
      const ort = await import("onnxruntime-web");
      ort.env.wasm.numThreads ??= 1;
      return { ort, name: "wasm" };
    });
}
