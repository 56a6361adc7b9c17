import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Checkpoint } from "../../../core/models/checkpoint/checkpoint.ts";
import { buildGraph, GRAPH_VERSION, type GraphOptions } from "../../../core/models/graph/build-graph.ts";
import type { Graph } from "../../../core/models/graph/graph.ts";
import { writeOnnxApart } from "../../../core/models/graph/write-onnx.ts";
import { compileTokenizer, TOKENIZER_VERSION } from "../../../core/models/tokenizer/compile-tokenizer.ts";
import { type FileContent, writeAtomic } from "../../files/write-atomic.ts";
import { CONFIG, type ModelFiles, TOKENIZER } from "../model-files.ts";
import { readModelJson } from "../open-checkpoint.ts";
import { recordFiles, soundContents, sweepDrafts } from "./contents.ts";
import { shortKey } from "./layout.ts";
import type { CacheOptions } from "./options.ts";

const COMPILED_TOKENIZER = "tokenizer.bin";
const GRAPH = "graph.onnx";
const GRAPH_WEIGHTS = "weights.bin";

/** An ONNX file, and the files beside it that hold its weights. */
export interface GraphFiles {
  readonly path: string;
  readonly externalData: readonly string[];
}

/** The model's tokenizer, for `openTokenizer`. It is compiled once. */
export async function cachedTokenizer(files: ModelFiles): Promise<Uint8Array> {
  const name = `tokenizer-${shortKey(TOKENIZER_VERSION, files.stamps[TOKENIZER]!.sha256)}`;
  const folder = await buildOnce(files, name, async () => {
    const json = await readModelJson(files.folder, TOKENIZER);
    return { [COMPILED_TOKENIZER]: compileTokenizer(json, `The ${TOKENIZER} of ${files.name}`) };
  });
  return readFile(join(folder, COMPILED_TOKENIZER));
}

/** The model's graph with these options. It is built once. */
export async function cachedGraph(
  files: ModelFiles,
  checkpoint: Checkpoint,
  options: GraphOptions,
  cache: CacheOptions,
): Promise<GraphFiles> {
  const key = shortKey(
    GRAPH_VERSION,
    files.stamps[CONFIG]!.sha256,
    files.stamps[files.weights]!.sha256,
    options,
  );
  const folder = await buildOnce(files, `${options.precision}-${key}`, async () => {
    const { model, weights } = writeOnnxApart(
      await buildWithProgress(checkpoint, options, cache),
      GRAPH_WEIGHTS,
    );
    return { [GRAPH_WEIGHTS]: weights, [GRAPH]: model };
  });
  return { path: join(folder, GRAPH), externalData: [GRAPH_WEIGHTS] };
}

/** `buildGraph`, reporting each layer and giving other work a turn after it. */
export function buildWithProgress(
  checkpoint: Checkpoint,
  options: GraphOptions,
  { onProgress, signal }: CacheOptions,
): Promise<Graph> {
  return buildGraph(checkpoint, options, async (done, total) => {
    onProgress?.({ model: checkpoint.name, stage: "build", done, total });
    await setImmediate();
    signal?.throwIfAborted();
  });
}

async function buildOnce(
  files: ModelFiles,
  name: string,
  build: () => Promise<Record<string, FileContent>>,
): Promise<string> {
  const folder = join(files.entry, name);
  if (await soundContents(folder)) return folder;
  const built = await build();
  await sweepDrafts(folder);
  for (const [file, content] of Object.entries(built)) await writeAtomic(join(folder, file), content);
  await recordFiles(folder, Object.keys(built));
  return folder;
}
