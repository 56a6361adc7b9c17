import { expect, test } from "bun:test";
import { createTimeSlices } from "./time-slices.ts";

test("however many callers there are, a timer runs after one slice, and they take turns", async () => {
  let clock = 0;
  const inSlice = createTimeSlices(() => clock);
  const order = [];
  setTimeout(() => order.push("timer"));
  async function work(name) {
    for (const step of [1, 2]) {
      await inSlice(() => {
        clock += 5;
        order.push(name + step);
      });
    }
  }
  await Promise.all([..."abc"].map(work));
  expect(order).toEqual(["a1", "b1", "timer", "c1", "a2", "b2", "c2"]);
});
