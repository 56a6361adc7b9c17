import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, TercetError } from "../../../core/common/errors.ts";
import { type Ort, openOrtSession } from "../../../core/models/runtime/ort-session.ts";
import type { Session } from "../../../core/models/runtime/session.ts";
import type { GraphFiles } from "./graph-files.ts";
import type { Runtime } from "./runtimes.ts";

export interface SessionRequest {
  readonly graph: GraphFiles;
  readonly runtime: Runtime;
  readonly threads: number;
}

/** Loads a graph on the calling thread, which each run then blocks. */
export async function openSession(request: SessionRequest): Promise<Session> {
  try {
    return await (request.runtime === "wasm" ? openWasm(request) : openNative(request));
  } catch (cause) {
    throw new TercetError(
      "runtime_unavailable",
      `The ${request.runtime} runtime cannot load ${request.graph.path} (${messageOf(cause).trim()}). Run \`tercet doctor\` to see what this machine can run.`,
      { kind: "unavailable", cause },
    );
  }
}

async function openNative({ graph, runtime, threads }: SessionRequest): Promise<Session> {
  const ort = (await import("onnxruntime-node")).default as unknown as Ort;
  return openOrtSession(ort, graph.path, {
    executionProviders: [runtime === "native-cpu" ? "cpu" : runtime],
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
  });
}

async function openWasm({ graph, threads }: SessionRequest): Promise<Session> {
  // On Node and Bun this build reads its WebAssembly from its own package, never from a CDN.
  const ort = await import("onnxruntime-web");
  // The first session fixes the number for the process.
  ort.env.wasm.numThreads ??= threads;
  const externalData = await Promise.all(
    graph.externalData.map(async (path) => ({ path, data: await readFile(join(dirname(graph.path), path)) })),
  );
  return openOrtSession(ort, await readFile(graph.path), { executionProviders: ["wasm"], externalData });
}
