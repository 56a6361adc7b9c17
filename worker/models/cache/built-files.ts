import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Checkpoint } from "../../../core/models/checkpoint/checkpoint.ts";
import { GRAPH_VERSION, type GraphOptions } from "../../../core/models/graph/build-graph.ts";
import { compileTokenizer, TOKENIZER_VERSION } from "../../../core/models/tokenizer/compile-tokenizer.ts";
import type { Tokenizer } from "../../../core/models/tokenizer/tokenizer.ts";
import { type FileContent, writeAtomic } from "../../files/write-atomic.ts";
import { buildLocally } from "../build-locally.ts";
import { CONFIG, type ModelFiles, TOKENIZER } from "../model-files.ts";
import { readModelJson } from "../open-checkpoint.ts";
import { type GraphFiles, graphContents, graphIn } from "../runtime/graph-files.ts";
import { recordFiles, soundContents, sweepDrafts } from "./contents.ts";
import { shortKey } from "./layout.ts";
import type { CacheOptions } from "./options.ts";

const COMPILED_TOKENIZER = "tokenizer.bin";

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
  { checkpoint, tokenizer }: { checkpoint: Checkpoint; tokenizer: Tokenizer },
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
    return graphContents(await buildLocally(files, { checkpoint, tokenizer }, options, cache));
  });
  return graphIn(folder);
}

async function buildOnce(
  files: ModelFiles,
  name: string,
  build: () => Promise<Record<string, FileContent>>,
): Promise<string> {
  const folder = join(files.entry, name);
  if (await soundContents(folder)) return folder;
  const built = await build();
  await sweepDrafts(files.entry);
  for (const [file, content] of Object.entries(built)) await writeAtomic(join(folder, file), content);
  await recordFiles(folder, Object.keys(built));
  return folder;
}
