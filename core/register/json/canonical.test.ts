import { expect, test } from "bun:test";
import fc from "fast-check";
import { canonicalJson } from "../../common/digest.ts";
import { canonicalParsed } from "./canonical.ts";

test("agrees with the general library", () => {
  const key = fc.oneof(fc.stringMatching(/^[a-zA-Z]{1,3}$/), fc.string({ unit: "binary", maxLength: 2 }));
  const value = fc.oneof(
    fc.jsonValue({ stringUnit: "binary" }),
    fc.dictionary(key, fc.jsonValue({ maxDepth: 0 })),
  );
  fc.assert(
    fc.property(value, (generated) => {
      const parsed = JSON.parse(JSON.stringify(generated));
      expect(canonicalParsed(parsed)).toBe(canonicalJson(parsed));
    }),
    { numRuns: 1000 },
  );
});

test.each([
  ['{"9":1,"10":2}', '{"10":2,"9":1}'],
  ['{"b":1,"__proto__":2}', '{"__proto__":2,"b":1}'],
  ['["\\\\ud",-0,1E21]', '["\\\\ud",0,1e+21]'],
])("writes %s as %s", (text, canonical) => {
  expect(canonicalParsed(JSON.parse(text))).toBe(canonical);
});

test.each(["[1e999]", '["\\ud800"]', '{"\\udc00":1}'])("refuses %s", (text) => {
  expect(() => canonicalParsed(JSON.parse(text))).toThrow();
});
