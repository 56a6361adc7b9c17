import { expect, test } from "bun:test";
import { unsureClaims } from "./unsure-claims.ts";

test.each([
  [[0.01, 0.99], []],
  [[0.05, 0.15], [1]],
  [[0.15, 0.5, 0.95], [1]],
])("of %j, the unsure are %j", (divergences, unsure) => {
  const claims = divergences.map((divergence) => ({ divergence }));
  expect(unsureClaims(claims, { low: 0.1, high: 0.9, shareOfWorst: 0.3 })).toEqual(unsure);
});
