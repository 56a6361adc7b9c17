import { untilAborted } from "../../common/until-aborted.ts";
import type { KnowledgeState, KnowledgeStore, Vectors } from "../knowledge-store.ts";
import type { Retrieval, RetrievalOptions } from "../retriever.ts";
import { Backfill } from "./backfill.ts";
import { type Gathered, gather } from "./gather.ts";
import type { Embedder, SearchModels } from "./models.ts";
import { rank } from "./rank.ts";
import { tenantEmbedders } from "./tenant-embedder.ts";
import { TenantIndex } from "./tenant-index.ts";
import type { VectorBackend } from "./vector-backend.ts";

/** Past either, the indexes that were searched longest ago leave memory. */
const MOST_INDEXED_CHUNKS = 1_000_000;
const MOST_INDEXES = 1000;
/** How often a search starts again because a write overtook it. */
const MOST_RETRIES = 3;

export interface KnowledgeSearchOptions {
  /** Without any, the search is by BM25 alone. */
  readonly models?: SearchModels | undefined;
  /** Defaults to the store's own search if it has one, and otherwise to a table in memory. */
  readonly vectorBackend?: VectorBackend | undefined;
  /** Hears of a failure in the background. The next search tries that work again. */
  readonly warn?: ((error: unknown) => void) | undefined;
}

export interface SearchOptions extends RetrievalOptions {
  /** Whether each document's best chunk comes before any document's second. */
  readonly spread?: boolean | undefined;
}

interface Opened {
  readonly index: TenantIndex;
  readonly backfill: Backfill | undefined;
  readonly closing: AbortController;
}

/** Searches a store. Each tenant has an index, term statistics and a tuned embedder of its own. */
export class KnowledgeSearch {
  readonly models: SearchModels;
  readonly #store: KnowledgeStore;
  readonly #options: KnowledgeSearchOptions;
  readonly #embedderOf: ReturnType<typeof tenantEmbedders> | undefined;
  /** In the order of their last use. */
  readonly #opened = new Map<string, Opened>();

  constructor(store: KnowledgeStore, options: KnowledgeSearchOptions = {}) {
    this.models = options.models ?? {};
    this.#store = store;
    this.#options = options;
    this.#embedderOf = this.models.embedder && tenantEmbedders(store, this.models.embedder);
  }

  /** The vectors to store with a tenant's chunks, or nothing if there is no embedder. */
  async embed(tenant: string, texts: readonly string[], signal?: AbortSignal): Promise<Vectors | undefined> {
    const embedder = await this.#embedderOf?.(tenant, (await this.#store.state(tenant)).tuned);
    return embedder && { embedder: embedder.name, vectors: await embedder.embed(texts, "passage", signal) };
  }

  /** It sees every write that was acknowledged before it began, and never two versions of one document. */
  async retrieve(query: string, options: SearchOptions): Promise<Retrieval> {
    for (let retries = 0; ; retries++) {
      options.signal?.throwIfAborted();
      const state = await this.#store.state(options.tenant);
      if (state.chunks === 0) return { passages: [], confidence: 0 };
      const embedder = await this.#embedderOf?.(options.tenant, state.tuned);
      const gathered = await this.#gather(query, options, state, embedder);
      const isSettled = gathered.isWhole && (await this.#store.state(options.tenant)).tuned === state.tuned;
      if (isSettled || retries === MOST_RETRIES)
        return rank(query, gathered, { ...this.models, embedder }, options);
    }
  }

  /** Frees the indexes, and stops the work in the background. A later search builds them again. */
  close(): void {
    for (const tenant of this.#opened.keys()) this.#drop(tenant);
  }

  async #gather(
    text: string,
    { tenant, topK, signal }: SearchOptions,
    state: KnowledgeState,
    embedder: Embedder | undefined,
  ): Promise<Gathered> {
    const [index, vectors] = await Promise.all([
      untilAborted(this.#indexAt(tenant, state, embedder), signal),
      embedder?.embed([text], "query", signal),
    ]);
    return gather({ tenant, text, vector: vectors?.[0], topK }, index, this.#store);
  }

  async #indexAt(
    tenant: string,
    state: KnowledgeState,
    embedder: Embedder | undefined,
  ): Promise<TenantIndex> {
    const { index, backfill } = this.#open(tenant, embedder);
    await index.catchUp(state);
    if (await backfill?.reach(index.lastWithoutVector)) await index.catchUp(await this.#store.state(tenant));
    this.#trim();
    return index.isStale ? this.#indexAt(tenant, await this.#store.state(tenant), embedder) : index;
  }

  #open(tenant: string, embedder: Embedder | undefined): Opened {
    let opened = this.#opened.get(tenant);
    if (!opened || opened.index.isStale || opened.index.embedder !== embedder?.name) {
      this.#drop(tenant);
      const { vectorBackend, warn = (): void => {} } = this.#options;
      const closing = new AbortController();
      const store = this.#store;
      opened = {
        index: new TenantIndex({ store, tenant, embedder: embedder?.name, vectorBackend }),
        backfill: embedder && new Backfill({ store, tenant, embedder, signal: closing.signal, warn }),
        closing,
      };
    }
    this.#opened.delete(tenant);
    this.#opened.set(tenant, opened);
    return opened;
  }

  #trim(): void {
    let chunks = 0;
    for (const { index } of this.#opened.values()) chunks += index.lexical.size;
    for (const [tenant, { index }] of this.#opened) {
      const { size } = this.#opened;
      if (size === 1 || (size <= MOST_INDEXES && chunks <= MOST_INDEXED_CHUNKS)) return;
      chunks -= index.lexical.size;
      this.#drop(tenant);
    }
  }

  #drop(tenant: string): void {
    this.#opened.get(tenant)?.closing.abort();
    this.#opened.delete(tenant);
  }
}
