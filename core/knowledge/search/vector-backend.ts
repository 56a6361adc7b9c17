export interface VectorEntry {
  /** The chunk's id, which is never used again for other text. */
  readonly id: number;
  /** Of length 1. */
  readonly vector: Float32Array;
}

export interface VectorHit {
  readonly id: number;
  /** The dot product with the query, which may be approximate. */
  readonly score: number;
}

/** Vectors that can be compared. A search must never reach beyond its space. */
export interface VectorSpace {
  readonly tenant: string;
  /** The embedder's name, which changes when the tenant's embeddings are tuned. */
  readonly embedder: string;
}

/**
 * Finds the vectors that lie nearest to a query, in place of the table in memory. The knowledge base stays
 * the record: a backend is given every vector again when a process first searches a tenant, and an id that
 * is out of date is passed over and deleted.
 *
 * @example
 * const collection = ({ tenant, embedder }) => database.collection(JSON.stringify([tenant, embedder]));
 * const vectorBackend: VectorBackend = {
 *   upsert: (space, entries) => collection(space).upsert(entries),
 *   delete: (space, ids) => collection(space).remove(ids),
 *   nearest: (space, vector, count) => collection(space).query(vector, count),
 * };
 */
export interface VectorBackend {
  /** Adds vectors, in place of any with the same ids. */
  upsert(space: VectorSpace, entries: readonly VectorEntry[]): Promise<void>;
  /** An id that the backend lacks is no error. */
  delete(space: VectorSpace, ids: readonly number[]): Promise<void>;
  /** At most `count` vectors, those with the largest dot products first. */
  nearest(space: VectorSpace, vector: Float32Array, count: number): Promise<VectorHit[]>;
}
