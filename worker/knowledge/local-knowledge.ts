import type { OnProgress } from "../../core/guard/scoring/engine.ts";
import type { DocumentReader } from "../../core/knowledge/documents/draft.ts";
import type { KnowledgeHost, KnowledgeOptions } from "../../core/knowledge/knowledge-base.ts";
import type { GuardConfig } from "../../schemas/guard/config.ts";
import { localSearchModels } from "./search/local-models.ts";

let loading: Promise<DocumentReader> | undefined;

/** One reading process serves the whole program. */
export const LOCAL_HOST: KnowledgeHost = {
  async reader(input, context) {
    loading ??= import("./extraction/reader.ts").then(({ createDocumentReader }) => createDocumentReader());
    return (await loading)(input, context);
  },
};

/** The options of a knowledge base whose models run in this process. */
export function localOptions(config: GuardConfig, onProgress?: OnProgress): KnowledgeOptions {
  return { models: localSearchModels(config, onProgress), knowledge_max_chunks: config.knowledge_max_chunks };
}
