import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { SearchModels, TextRole } from "../../../core/knowledge/search/models.ts";
import type { GuardConfig } from "../../../schemas/guard/config.ts";

/** The settings that decide which models a search uses. */
export type SearchModelSettings = Pick<
  GuardConfig,
  | "hybrid_retrieval"
  | "embedding_model"
  | "late_interaction"
  | "late_interaction_model"
  | "reranker_enabled"
  | "reranker_model"
  | "runtime"
  | "threads"
>;

/** One model, and how to run it. It means the same in any process. */
export interface SearchModelChoice extends Pick<GuardConfig, "runtime" | "threads"> {
  readonly model: string;
}

export interface EmbedCall {
  readonly choice: SearchModelChoice;
  readonly texts: readonly string[];
  readonly role: TextRole;
}

export interface RerankCall {
  readonly choice: SearchModelChoice;
  readonly method: "cross_encoder" | "late_interaction";
  readonly query: string;
  readonly texts: readonly string[];
}

/** Somewhere that runs models. */
export interface ModelHost {
  embed(call: EmbedCall, signal?: AbortSignal): Promise<Float32Array[]>;
  rerank(call: RerankCall, signal?: AbortSignal): Promise<number[]>;
}

/** The models that the settings turn on. None is loaded before its first use. */
export function searchModelsOn(host: ModelHost, settings: SearchModelSettings): SearchModels {
  const { runtime, threads, embedding_model, late_interaction_model = embedding_model } = settings;
  const choose = (name: string): SearchModelChoice => ({
    model: name && existsSync(name) ? resolve(name) : name,
    runtime,
    threads,
  });
  const rerankerOf = (method: RerankCall["method"], choice: SearchModelChoice): SearchModels["reranker"] => ({
    name: choice.model,
    rerank: (query, texts, signal) => host.rerank({ choice, method, query, texts }, signal),
  });
  const choice = choose(embedding_model);
  return {
    embedder: settings.hybrid_retrieval
      ? { name: choice.model, embed: (texts, role, signal) => host.embed({ choice, texts, role }, signal) }
      : undefined,
    lateInteraction: settings.late_interaction
      ? rerankerOf("late_interaction", choose(late_interaction_model))
      : undefined,
    reranker: settings.reranker_enabled
      ? rerankerOf("cross_encoder", choose(settings.reranker_model))
      : undefined,
  };
}
