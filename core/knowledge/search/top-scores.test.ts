import { expect, test } from "bun:test";
import fc from "fast-check";
import { topScores } from "./top-scores.ts";

test("it equals a stable sort, cut at the floor and the count", () => {
  const values = fc.array(fc.integer({ min: -3, max: 9 }), { maxLength: 60, size: "max" });
  fc.assert(
    fc.property(values, fc.integer({ min: 1, max: 8 }), (scores, count) => {
      const sorted = [...scores.keys()]
        .filter((place) => scores[place] > 0)
        .sort((a, b) => scores[b] - scores[a]);
      expect(topScores(Float32Array.from(scores), count, 0)).toEqual(sorted.slice(0, count));
    }),
  );
});
