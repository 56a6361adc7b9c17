/** The places of the `count` highest scores above `floor`, best first. Of equal scores, the earlier wins. */
export function topScores(scores: Float32Array | Float64Array, count: number, floor: number): number[] {
  const byScore = (a: number, b: number): number => scores[b]! - scores[a]! || a - b;
  let kept: number[] = [];
  let bar = floor;
  for (let place = 0; place < scores.length; place++) {
    if (!(scores[place]! > bar)) continue;
    if (kept.push(place) < 2 * count) continue;
    kept = kept.sort(byScore).slice(0, count);
    bar = scores[kept.at(-1)!]!;
  }
  return kept.sort(byScore).slice(0, count);
}
