/** Sentence embedders and rerankers are trained on passages of about this length, and read longer ones worse. */
export const WINDOW_TOKENS = 256;

/** Cuts tokens into the fewest windows of at most `size`, all about as long. No tokens make one empty window. */
export function tokenWindows(ids: readonly number[], size: number): number[][] {
  const count = Math.max(1, Math.ceil(ids.length / size));
  const edge = (index: number): number => Math.round((index * ids.length) / count);
  return Array.from({ length: count }, (_, index) => ids.slice(edge(index), edge(index + 1)));
}
