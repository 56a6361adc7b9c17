import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { TercetError } from "../../../core/common/errors.ts";

export const RUNTIMES = ["native-cpu", "cuda", "webgpu", "wasm"] as const;
/** Where a model runs. All but `wasm` are providers of onnxruntime-node. */
export type Runtime = (typeof RUNTIMES)[number];

/** One short input gains little from more. */
const MOST_DEFAULT_THREADS = 8;
const MOST_THREADS = 256;

export const NATIVE_REMEDY = "Install it with `ONNXRUNTIME_NODE_INSTALL=skip npm install onnxruntime-node`.";

export function nativeInstalled(): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve("onnxruntime-node"));
  } catch {
    return false;
  }
}

/** The runtime that was asked for, here or in `TERCET_RUNTIME`; for `auto`, the fastest that is installed. */
export function chooseRuntime(asked: string | undefined): Runtime {
  const name = asked ?? (process.env.TERCET_RUNTIME || "auto");
  if (name === "auto") return nativeInstalled() ? "native-cpu" : "wasm";
  const runtime = RUNTIMES.find((known) => known === name);
  if (!runtime)
    throw new TercetError(
      "unknown_runtime",
      `There is no runtime "${name}". Choose auto, ${RUNTIMES.join(", ")}.`,
    );
  if (runtime === "wasm" || nativeInstalled()) return runtime;
  throw new TercetError(
    "runtime_unavailable",
    `The ${runtime} runtime needs onnxruntime-node, which is missing. ${NATIVE_REMEDY}`,
    {
      kind: "unavailable",
    },
  );
}

/** The number of threads that was asked for, here or in `TERCET_THREADS`; otherwise one for each core. */
export function chooseThreads(asked: number | undefined): number {
  const given = asked ?? (process.env.TERCET_THREADS || undefined);
  if (given === undefined) return Math.min(MOST_DEFAULT_THREADS, availableParallelism());
  const threads = Number(given);
  if (Number.isInteger(threads) && threads >= 1 && threads <= MOST_THREADS) return threads;
  const setting = asked === undefined ? "TERCET_THREADS" : "threads";
  throw new TercetError(
    "invalid_threads",
    `${setting} is "${given}". Give a whole number from 1 to ${MOST_THREADS}.`,
  );
}
