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

/**
 * Finds a tenant's vectors that lie nearest to a query. The knowledge base stays the record: a backend is
 * given every vector again when a process first searches a tenant, and an id that is out of date is ignored.
 *
 * @example
 * const backend: VectorBackend = {
 *   upsert: (tenant, entries) => database.collection(tenant).upsert(entries),
 *   delete: (tenant, ids) => database.collection(tenant).remove(ids),
 *   nearest: (tenant, vector, count) => database.collection(tenant).query(vector, count),
 * };
 */
export interface VectorBackend {
  /** Adds vectors, in place of any with the same ids. */
  upsert(tenant: string, entries: readonly VectorEntry[]): Promise<void>;
  /** An id that the backend lacks is no error. */
  delete(tenant: string, ids: readonly number[]): Promise<void>;
  /** At most `count` of this tenant's vectors, those with the largest dot products first. */
  nearest(tenant: string, vector: Float32Array, count: number): Promise<VectorHit[]>;
}
