import type { KnowledgeStore } from "../knowledge-store.ts";
import type { Embedder } from "./models.ts";

const CHUNKS_AT_ONCE = 64;

/**
 * Gives one batch of a tenant's chunks the vectors that they lack from an embedder.
 *
 * @returns The id to go on after, or nothing if no chunk is left.
 */
export async function embedMissing(
  store: KnowledgeStore,
  tenant: string,
  embedder: Embedder,
  after: number,
  signal?: AbortSignal,
): Promise<number | undefined> {
  const chunks = await store.unembedded(tenant, embedder.name, { after, limit: CHUNKS_AT_ONCE });
  if (chunks.length === 0) return undefined;
  const vectors = await embedder.embed(
    chunks.map(({ text }) => text),
    "passage",
    signal,
  );
  await store.addVectors(
    tenant,
    chunks.map(({ id }) => id),
    { embedder: embedder.name, vectors },
  );
  return chunks.length < CHUNKS_AT_ONCE ? undefined : chunks.at(-1)!.id;
}
