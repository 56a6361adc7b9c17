import { expect, test } from "bun:test";
import { createRandom } from "../../common/random.ts";
import { VectorTable } from "./vector-table.ts";
import { dot, normalise } from "./vectors.ts";

const random = createRandom(0);
const draw = () => normalise(Float32Array.from({ length: 100 }, random.normal));

test.each([200, 12_000])("among %d vectors, a third of them deleted, it finds the nearest", (count) => {
  const entries = Array.from({ length: count }, (_, id) => ({ id, vector: draw() }));
  const table = new VectorTable();
  table.upsert(entries.map(({ id }) => ({ id, vector: entries[0].vector })));
  table.upsert(entries);
  table.delete([...entries.keys()].filter((id) => id % 3 === 0 || id === count - 1));
  const query = draw();
  const exact = entries
    .filter(({ id }) => id % 3 !== 0 && id !== count - 1)
    .map(({ id, vector }) => ({ id, score: dot(query, vector) }))
    .sort((a, b) => b.score - a.score);
  const found = table.nearest(query, 10);
  expect(found.map(({ score }) => score)).toEqual(
    exact.slice(0, 10).map(({ score }) => expect.closeTo(score, 2)),
  );
  for (const { id, score } of found) expect(exact.find((hit) => hit.id === id).score).toBeCloseTo(score, 2);
});

test("a vector of another width is refused", () => {
  const table = new VectorTable();
  table.upsert([{ id: 1, vector: draw() }]);
  expect(() => table.nearest(new Float32Array(3), 1)).toThrow(/3 values.*have 100/);
});
