import type { KnowledgeStore } from "../knowledge-store.ts";
import { applyTuning, isTunedFrom, readTuning } from "../tuning/tuning.ts";
import type { Embedder } from "./models.ts";

/** A tuning takes about 0.6 MB. */
const MOST_KEPT = 64;

/** Gives each tenant its own tuned embedder, or the base one if it has none that was tuned from that. */
export function tenantEmbedders(
  store: KnowledgeStore,
  base: Embedder,
): (tenant: string, tuned: string | null) => Promise<Embedder> {
  const kept = new Map<string, Embedder>();
  return async (tenant, tuned) => {
    if (tuned === null || !isTunedFrom(base.name, tuned)) return base;
    const known = kept.get(tenant);
    if (known?.name === tuned) return known;
    const { name, weights } = (await store.tunedEmbedder(tenant))!;
    const matrix = readTuning(weights);
    const embedder: Embedder = {
      name,
      embed: async (...call) => (await base.embed(...call)).map((vector) => applyTuning(matrix, vector)),
    };
    if (kept.size >= MOST_KEPT) kept.delete(kept.keys().next().value!);
    kept.set(tenant, embedder);
    return embedder;
  };
}
