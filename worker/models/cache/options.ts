/** How far the slow part of a first load has come. */
export interface ModelProgress {
  readonly model: string;
  /** A download counts bytes, and a build layers. */
  readonly stage: "download" | "build";
  readonly done: number;
  readonly total: number;
}

/** What every operation on the model cache takes. */
export interface CacheOptions {
  /** Defaults to `TERCET_CACHE`, else `tercet` in the user's cache folder. */
  readonly cacheDir?: string;
  readonly onProgress?: (progress: ModelProgress) => void;
  readonly signal?: AbortSignal;
}
