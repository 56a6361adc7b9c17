import { expect, test } from "bun:test";
import { createRandom } from "../../common/random.ts";
import { dot, normalise } from "../search/vectors.ts";
import { clozePairs } from "./cloze-pairs.ts";
import { Tuning } from "./tuning.ts";

const random = createRandom(0);
const draw = () => normalise(Float32Array.from({ length: 16 }, random.normal));
const noise = draw();
const noisy = (vector, amount = random.normal()) =>
  normalise(vector.map((value, at) => value + amount * noise[at]));
const drawPairs = (count) => Array.from({ length: count }, draw).map((topic) => [noisy(topic), noisy(topic)]);
const tuning = Tuning.fit(drawPairs(300));

test("it shrinks the direction in which pairs differ", () => {
  const unseen = drawPairs(100);
  const closeness = (map) => unseen.reduce((sum, [one, other]) => sum + dot(map(one), map(other)), 0) / 100;
  expect(closeness((vector) => tuning.apply(vector))).toBeGreaterThan(closeness((vector) => vector) + 0.1);
});

test("what was written undoes what was applied", () => {
  const vector = draw();
  expect(dot(tuning.apply(vector), vector)).toBeLessThan(0.999);
  expect(dot(Tuning.read(tuning.write()).undo(tuning.apply(vector)), vector)).toBeCloseTo(1, 5);
});

test("a pair's passage lacks its query, and a document is held out whole", () => {
  const sample = Array.from({ length: 120 }, (_, at) => ({
    doc_id: `${at >> 1}`,
    text: `Room ${at} is warm. Hall ${at} is cold.`,
  }));
  const pairs = clozePairs([...sample, { doc_id: "short", text: "One sentence." }]);
  expect(pairs).toHaveLength(120);
  expect(pairs.filter(({ query, passage }) => passage.includes(query))).toEqual([]);
  expect(pairs.filter(({ isHeldOut }, at) => isHeldOut !== pairs[at ^ 1].isHeldOut)).toEqual([]);
  expect(pairs.filter(({ isHeldOut }) => isHeldOut).length).toBeWithin(10, 45);
});
