import type { Checkpoint } from "../../../core/models/checkpoint/checkpoint.ts";
import { GRAPH_VERSION, type GraphOptions } from "../../../core/models/graph/build-graph.ts";
import { buildLocally } from "../build-locally.ts";
import { CONFIG, type ModelFiles } from "../model-files.ts";
import { type GraphFiles, graphContents, graphIn } from "../runtime/graph-files.ts";
import { buildOnce } from "./build-once.ts";
import { shortKey } from "./layout.ts";
import type { CacheOptions } from "./options.ts";

/** The model's graph with these options. It is built once. */
export async function cachedGraph(
  files: ModelFiles,
  checkpoint: Checkpoint,
  options: GraphOptions,
  cache: CacheOptions,
): Promise<GraphFiles> {
  const { entry, stamps, weights } = files;
  const key = shortKey(GRAPH_VERSION, stamps[CONFIG]!.sha256, stamps[weights]!.sha256, options);
  const build = async (): Promise<Record<string, Uint8Array[]>> =>
    graphContents(await buildLocally(files, checkpoint, options, cache));
  return graphIn(await buildOnce(entry, `${options.precision}-${key}`, build));
}
