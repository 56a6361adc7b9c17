declare module "cloudflare:workers" {
  export function waitUntil(work: Promise<unknown>): void;
}

declare module "onnxruntime-web/ort-wasm-simd-threaded.wasm" {
  const compiled: WebAssembly.Module;
  export default compiled;
}
