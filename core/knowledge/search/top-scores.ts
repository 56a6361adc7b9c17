/** The places of the `count` highest scores above `floor`, best first. Of equal scores, the earlier wins. */
export function topScores(scores: Float32Array | Float64Array, count: number, floor: number): number[] {
  let kept: number[] = [];
  let bar = floor;
  for (let place = 0; place < scores.length; place++) {
    if (!(scores[place]! > bar)) continue;
    if (kept.push(place) < 2 * count) continue;
    // Sorting bare numbers takes a fraction of the time that sorting places with a comparator does.
    const values = new Float64Array(kept.map((at) => scores[at]!)).sort();
    bar = values[values.length - count]!;
    let ties = values.lastIndexOf(bar) + 1 - (values.length - count);
    kept = kept.filter((at) => scores[at]! > bar || (scores[at] === bar && ties-- > 0));
  }
  return kept.sort((a, b) => scores[b]! - scores[a]! || a - b).slice(0, count);
}
