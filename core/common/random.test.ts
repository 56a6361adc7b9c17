import { expect, test } from "bun:test";
import { createRandom } from "./random.ts";

const draws = (count, draw) => Array.from({ length: count }, draw);

test("follows xoshiro128**", () => {
  expect(draws(4, createRandom([1, 2, 3, 4]).uint32)).toEqual([11520, 0, 5927040, 70819200]);
});

test("continues from a state that has been through JSON", () => {
  const random = createRandom(7);
  random.normal();
  const twin = createRandom(JSON.parse(JSON.stringify(random.state())));
  expect(draws(50, twin.normal)).toEqual(draws(50, random.normal));
  expect(createRandom(0).uint32()).not.toBe(createRandom(1).uint32());
});

test("shuffles into every order about as often", () => {
  const random = createRandom(0);
  const orders = draws(6000, () => random.shuffle([1, 2, 3]).join(""));
  for (const order of ["123", "132", "213", "231", "312", "321"]) {
    expect(Math.abs(orders.filter((drawn) => drawn === order).length - 1000)).toBeLessThan(120);
  }
});

test("draws normals of mean 0 and variance 1", () => {
  const values = draws(20_000, createRandom(0).normal);
  const mean = (of) => values.reduce((sum, value) => sum + of(value), 0) / values.length;
  expect(mean((value) => value)).toBeCloseTo(0, 1);
  expect(mean((value) => value ** 2)).toBeCloseTo(1, 1);
});
