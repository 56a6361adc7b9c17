// All that a search asks of storage. The index in memory is derived from it, and follows it by revision.

export interface StoredChunk {
  /** A safe integer that is never used again: a document's update gives all its chunks new ids. */
  readonly id: number;
  readonly docId: string;
  readonly text: string;
  /** Unset if the chunk was stored without an embedder. */
  readonly embedding?: { readonly model: string; readonly vector: Float32Array } | undefined;
}

export interface ShelfState {
  /** Rises with every write of this tenant's, in the order of their commits. 0 before the first. */
  readonly revision: number;
  /** The revision at which the tenant's tuning was last set. 0 if it never was. */
  readonly tunedAt: number;
}

/** A document as it stands now. */
export interface DocumentChange {
  readonly docId: string;
  /** That of its last write. No two documents of a tenant share one. */
  readonly revision: number;
  /** All of them, in order. None if the document was deleted. */
  readonly chunks: readonly StoredChunk[];
}

export interface ChunkSource<Chunk extends StoredChunk = StoredChunk> {
  /** Read before every search, so it must be cheap. */
  state(tenant: string): Promise<ShelfState>;
  /**
   * The documents that were last written after the revision `after`, oldest first, from one snapshot. A page
   * ends with the document that brings it to `chunks` chunks, a deletion counting as one.
   */
  changes(tenant: string, after: number, chunks: number): Promise<DocumentChange[]>;
  /** Those of these chunks that still exist, in any order, from one snapshot. */
  chunks(tenant: string, ids: readonly number[]): Promise<Chunk[]>;
  /** What embedding tuning last learnt for this tenant. */
  tuning(tenant: string): Promise<Uint8Array | undefined>;
  /** Replaces the tuning, and raises `revision` and `tunedAt`, in one step. */
  setTuning(tenant: string, tuning: Uint8Array): Promise<void>;
}
