import { expect, test } from "bun:test";
import fc from "fast-check";
import { createBinner } from "./bin-events.ts";
import { makeEncoder } from "./encoder.ts";

function eventsOf(rows) {
  const column = (List, at) => List.from(rows, (row) => row[at]);
  return {
    x: column(Int32Array, 0),
    y: column(Int32Array, 1),
    polarity: column(Uint8Array, 2),
    timeMs: column(Float64Array, 3),
  };
}

function stepsOf({ offsets, channels }) {
  return Array.from(offsets.subarray(1), (end, step) => [...channels.subarray(offsets[step], end)]);
}

test("an edge belongs to the later bin, and the window's end to none", () => {
  const rows = [0, 9.999, 10, 29.999, 30].map((ms, x) => [x, 0, 0, ms]);
  const binned = createBinner(makeEncoder(10, 3, 5, 1, "merge"))(eventsOf(rows), "a");
  expect([stepsOf(binned), binned.dropped]).toEqual([[[0, 1], [2], [3]], 1]);
});

test.each([
  [34, 34, "separate"],
  [700, 1, "merge"],
  [3, 2, "merge"],
  [640, 480, "separate"],
])(
  "equals the definition on a %d x %d sensor, polarity %s, in any order of events",
  (width, height, polarity) => {
    const binner = createBinner(makeEncoder(2.5, 6, width, height, polarity));
    const event = fc.tuple(
      fc.nat(width - 1),
      fc.nat(height - 1),
      fc.nat(1),
      fc.nat(170).map((tenths) => tenths / 10),
    );
    const holds = fc.property(
      fc.array(event, { maxLength: 200, size: "max" }),
      fc.boolean(),
      (rows, inOrder) => {
        if (inOrder) rows.sort((a, b) => a[3] - b[3]);
        const expected = Array.from({ length: 6 }, () => new Set());
        for (const [x, y, on, ms] of rows) {
          expected[Math.floor(ms / 2.5)]?.add(((polarity === "separate" ? on : 0) * height + y) * width + x);
        }
        expect(stepsOf(binner(eventsOf(rows), "a"))).toEqual(
          expected.map((cells) => [...cells].sort((a, b) => a - b)),
        );
      },
    );
    fc.assert(holds);
  },
);

test.each([
  [-1, 0],
  [4, 0],
  [0, 3],
])("refuses an event at %d, %d, even past the window", (x, y) => {
  const events = eventsOf([
    [0, 0, 0, 0],
    [x, y, 0, 99],
  ]);
  expect(() => createBinner(makeEncoder(1, 1, 4, 3, "merge"))(events, "a.bin")).toThrow(
    `a.bin: event 1 is at x = ${x}, y = ${y}`,
  );
});
