import { expect, test } from "bun:test";
import { BoundedCache } from "./bounded-cache.ts";

const LIMITS = { maxEntries: 2, maxCharacters: 20, ttlMs: 100 };

test("the least recently used entry goes first", () => {
  const cache = new BoundedCache(LIMITS);
  cache.set("a", 1);
  cache.set("b", 2);
  cache.get("a");
  cache.set("c", 3);
  expect(["a", "b", "c"].map((key) => cache.get(key))).toEqual([1, undefined, 3]);
});

test("size is bounded as well as number, and one oversized value evicts nothing", () => {
  const cache = new BoundedCache(LIMITS);
  cache.set("a", "x".repeat(12));
  cache.set("b", "y".repeat(12));
  cache.set("c", "z".repeat(30));
  expect(["a", "b", "c"].map((key) => cache.get(key))).toEqual([undefined, "y".repeat(12), undefined]);
});

test("an entry expires", () => {
  let now = 0;
  const cache = new BoundedCache(LIMITS, () => now);
  cache.set("a", 1);
  now = 100;
  expect(cache.get("a")).toBeUndefined();
  expect(cache.stats).toEqual({ hits: 0, misses: 1, entries: 0 });
});
