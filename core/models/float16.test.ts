import { expect, test } from "bun:test";
import fc from "fast-check";
import { fromFloat16, toFloat16 } from "./float16.ts";

test("every half widens as the engine's own Float16Array does", () => {
  const halves = Uint16Array.from({ length: 0x10000 }, (_, bits) => bits);
  expect([...fromFloat16(halves)]).toEqual([...new Float16Array(halves.buffer)]);
});

test("narrowing rounds as the engine does, ties and subnormals included", () => {
  const ties = fc
    .nat(0x7bfe)
    .map((bits) => fromFloat16(Uint16Array.of(bits, bits + 1)).reduce((a, b) => a + b) / 2);
  const property = fc.property(
    fc.oneof(fc.float(), fc.float({ min: -70_000, max: 70_000 }), ties),
    (value) => {
      expect(new Float16Array(toFloat16(Float32Array.of(value)).buffer)[0]).toBe(Math.f16round(value));
    },
  );
  fc.assert(property, { numRuns: 5000 });
});
