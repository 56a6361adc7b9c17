import { expect, test } from "bun:test";
import { createRandom } from "../../common/random.ts";
import { fitLogistic } from "./logistic.ts";

const COUNT = 20_000;
const random = createRandom(1);
const [a, b] = [0, 1].map(() => Float32Array.from({ length: COUNT }, () => 3 + random.normal()));
const labels = Array.from(a, (_, at) =>
  Number(random.uniform() < 1 / (1 + Math.exp(-(2 * a[at] - b[at] - 3)))),
);
const fit = (nonNegative) =>
  fitLogistic(
    [a, b].map((values) => ({ values, penalty: 1e-6, nonNegative })),
    labels,
    new Float64Array(COUNT).fill(1),
  );

test("recovers the model that made the labels", () => {
  const { bias, weights } = fit(false);
  expect(Math.abs(weights[0] - 2)).toBeLessThan(0.1);
  expect(Math.abs(weights[1] + 1)).toBeLessThan(0.1);
  expect(Math.abs(bias + 3)).toBeLessThan(0.3);
});

test("holds a weight at zero rather than let it go below", () => {
  expect(fit(true).weights[1]).toBe(0);
});

test("a penalty pulls the weights toward the start, and a weight still stops at zero", () => {
  const from = (penalty, nonNegative) =>
    fitLogistic(
      [a, b].map((values) => ({ values, penalty, nonNegative })),
      labels,
      new Float64Array(COUNT).fill(1),
      { bias: -4, weights: [1, 0.5] },
    ).weights;
  expect(from(100, false)).toEqual([expect.closeTo(1, 1), expect.closeTo(0.5, 1)]);
  expect(from(1e-6, false)).toEqual(fit(false).weights.map((weight) => expect.closeTo(weight, 2)));
  expect(from(1e-6, true)[1]).toBe(0);
});
