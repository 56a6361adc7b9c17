import { expect, test } from "bun:test";
import fc from "fast-check";
import { Bm25Index, weighEvenly } from "./bm25-index.ts";

test("a score is Okapi BM25", () => {
  const index = new Bm25Index();
  index.set("a", ["otter", "otter", "river"]);
  index.set("b", ["heron"]);
  const rarity = Math.log(1 + 1.5 / 1.5);
  expect(index.search(weighEvenly(["otter"]), 5)).toEqual([
    { id: "a", score: expect.closeTo((rarity * 2 * 2.2) / (2 + 1.2 * (0.25 + 0.75 * 1.5)), 9) },
  ]);
});

test("after any writes and deletes, it scores as an index of what is left does", () => {
  const terms = fc.array(fc.constantFrom(..."abcdef"), { maxLength: 8 });
  const writes = fc.array(fc.tuple(fc.nat(20), fc.option(terms, { freq: 3 })), {
    maxLength: 120,
    size: "max",
  });
  fc.assert(
    fc.property(writes, terms, (steps, query) => {
      const [used, fresh] = [new Bm25Index(), new Bm25Index()];
      for (const [id, text] of steps) text ? used.set(id, text) : used.delete(id);
      for (const [id, text] of new Map(steps)) if (text) fresh.set(id, text);
      const scores = (index) => index.search(weighEvenly(query), 30).sort((a, b) => a.id - b.id);
      expect(scores(used)).toEqual(scores(fresh));
    }),
  );
});

test("a term's frequency follows each deletion and write, before any sweep", () => {
  const index = new Bm25Index();
  for (let id = 0; id < 20; id++) index.set(id, new Array(300).fill("otter"));
  index.delete(0);
  expect(index.frequency("otter")).toBe(19);
  index.delete(1);
  expect(index.frequency("otter")).toBe(18);
  index.set(20, ["otter"]);
  expect(index.frequency("otter")).toBe(19);
});
