// Where documents, their chunks and their vectors are kept. Every method is one atomic operation within
// one tenant, and is durable when it resolves. Several processes may share a store, so whoever keeps an
// index in memory compares `revision`, and catches up through `changes`.
import type { Chunk, DocumentSummary, KnowledgeDocument } from "../../schemas/knowledge/documents.ts";

export interface KnowledgeState {
  /** Grows with every write. 0 before the first. */
  readonly revision: number;
  readonly documents: number;
  readonly chunks: number;
  /** The name of the tenant's tuned embedder, if it has one. */
  readonly tuned: string | null;
}

export interface StoredChunk extends Chunk {
  /** Unique within the tenant and never given out again. A document's chunks have consecutive ids. */
  readonly id: number;
  readonly doc_id: string;
  /** The document's. */
  readonly source: string;
}

/** Unit vectors, with the name of the embedder that made them. Those of two embedders never meet. */
export interface Vectors {
  readonly embedder: string;
  readonly vectors: readonly Float32Array[];
}

export interface NewDocument extends Omit<KnowledgeDocument, "chunk_count" | "characters" | "created_at"> {
  /** One for each chunk. Without them, the chunks show up in `unembedded`. */
  readonly embedded?: Vectors | undefined;
}

export interface PutRules {
  /** Whether the id must be new, must be known, or may be either. */
  readonly expect: "absent" | "present" | "any";
  /** The most chunks that the tenant may have afterwards, unless the write leaves it no more than before. */
  readonly mostChunks: number;
}

export type PutOutcome =
  | { readonly status: "created" | "updated"; readonly document: DocumentSummary }
  | { readonly status: "exists" | "missing" | "over_quota" };

export interface Changes {
  /** Where to go on from. */
  readonly revision: number;
  /** Whether this reaches the tenant's present revision. */
  readonly isComplete: boolean;
  /** The store no longer remembers what was removed that long ago. Nothing is listed: start again from 0. */
  readonly isTooOld: boolean;
  /** Each document as it is now, once. A removed one has no chunks. */
  readonly documents: readonly {
    readonly doc_id: string;
    readonly chunks: readonly (StoredChunk & { readonly vector: Float32Array | null })[];
  }[];
}

export interface ChangesQuery {
  /** A revision that `changes` gave, or 0 for everything. */
  readonly since: number;
  /** The revision of `state` when the reading from 0 began. Removals before it are not needed. */
  readonly began?: number | undefined;
  /** Whose vectors to give. Without it, none. */
  readonly embedder?: string | undefined;
  /** A page ends with the document that reaches this many chunks. */
  readonly mostChunks: number;
}

export interface TunedEmbedder {
  /** What its vectors are tagged with. */
  readonly name: string;
  readonly weights: Uint8Array;
}

export interface KnowledgeStore {
  state(tenant: string): Promise<KnowledgeState>;

  /** Writes a document with its chunks and vectors, in place of all that it had. It keeps `created_at`. */
  put(tenant: string, document: NewDocument, rules: PutRules): Promise<PutOutcome>;
  summary(tenant: string, docId: string): Promise<DocumentSummary | undefined>;
  read(tenant: string, docId: string): Promise<KnowledgeDocument | undefined>;
  /** In the order of the ids' UTF-8 bytes. */
  list(tenant: string, page: { after?: string | undefined; limit: number }): Promise<DocumentSummary[]>;
  /** Returns whether there was such a document. */
  delete(tenant: string, docId: string): Promise<boolean>;

  /** The documents that were written, given vectors or removed after a revision, oldest change first. */
  changes(tenant: string, query: ChangesQuery): Promise<Changes>;
  /** Those of the chunks that still exist, in the order asked for. */
  chunks(tenant: string, ids: readonly number[]): Promise<StoredChunk[]>;
  /** An embedder's vectors for those of the chunks that have one, by id. */
  vectors(tenant: string, embedder: string, ids: readonly number[]): Promise<Map<number, Float32Array>>;

  /** The chunks past the id `after` that have no vector from an embedder, by id. */
  unembedded(
    tenant: string,
    embedder: string,
    page: { after?: number; limit: number },
  ): Promise<StoredChunk[]>;
  /** Adds one vector for each id, beside those of other embedders. A chunk that is gone is passed over. */
  addVectors(tenant: string, ids: readonly number[], embedded: Vectors): Promise<void>;
  /**
   * Makes an embedder the tenant's own and drops the vectors of all others, if every chunk has a vector
   * from it. Returns whether it did; if not, embed what `unembedded` lists and try again.
   */
  swapEmbedder(tenant: string, embedder: TunedEmbedder): Promise<boolean>;
  tunedEmbedder(tenant: string): Promise<TunedEmbedder | undefined>;

  /** The chunks with the highest dot product, best first, where the database can search for itself. */
  nearest?(
    tenant: string,
    query: { embedder: string; vector: Float32Array; topK: number },
  ): Promise<{ id: number; score: number }[]>;
}
