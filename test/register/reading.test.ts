import { expect, test } from "bun:test";
import fc from "fast-check";
import { formatFindings, JsonSyntaxError, validateRegister } from "../../apps/sdk/register.ts";
import { edited, exampleText } from "./example.ts";

const faulty = exampleText().replace('"actionable": false', '"actionable": true');

test.each([
  ["a byte-order mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["a byte-order mark in a string", (text) => `\ufeff${text}`],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR", (text) => text.replaceAll("\n", "\r")],
  ["UTF-16LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("a file with %s reads like a clean one", async (_, save) => {
  expect(await validateRegister(save(exampleText()))).toEqual({ valid: true, findings: [] });
  expect(await validateRegister(save(faulty))).toEqual(await validateRegister(faulty));
});

test.each([
  ["", 1, 1, "empty"],
  ['{\n"a": 1,\n}', 2, 7, "trailing comma"],
  ['{"a": 1\n "b": 2}', 1, 8, "comma"],
  ['{"a": "x\n}', 1, 9, "Close its quotes"],
  ['{"a": "C:\\dir"}', 1, 10, "backslash"],
  ["{\n  // why\n}", 2, 3, "no comments"],
  ["{\n<<<<<<< HEAD\n}", 2, 1, "merge conflict"],
  ["{“a”: 1}", 1, 2, "straight double quotes"],
  ['{"a": True}', 1, 7, '"True"'],
])("broken JSON is placed and explained: %j", async (text, line, column, words) => {
  const error = await validateRegister(text).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(JsonSyntaxError);
  expect(error).toMatchObject({ code: "broken_json", line, column, message: expect.stringContaining(words) });
});

test("a file cut short anywhere is said to be so", async () => {
  const text = '{"a": [12, true, null], "b": {"c": "x\\ny"}}';
  for (let length = 1; length < text.length; length++) {
    await expect(validateRegister(text.slice(0, length))).rejects.toThrow("ends too soon");
  }
});

test.each([
  ["json_too_deep", "[".repeat(100_000)],
  ["json_too_deep", `{"${"k".repeat(300)}": [0, {"${"k".repeat(300)}": {"a": 1, "a": 1}}]}`],
  ["json_too_large", `[${"0,".repeat(60_000)}0]`],
  ["json_too_large", " ".repeat(5 * 2 ** 20)],
])("input past a limit is refused: %s %#", async (code, text) => {
  await expect(validateRegister(text)).rejects.toMatchObject({ code });
});

test("long keys are refused only where they add up above a value", async () => {
  const register = await edited((payload) => {
    for (const letter of "ab") payload[letter.repeat(300)] = [["x".repeat(600), {}]];
    payload["c".repeat(600)] = 1;
  });
  const { findings } = await validateRegister(register);
  expect(findings.map(({ rule }) => rule)).toEqual(Array(3).fill("unknown_field"));
});

test("brackets and colons within strings count for nothing", async () => {
  const register = await edited((payload) => (payload.method = `\\"${'[{":,'.repeat(50)}\\`));
  expect(await validateRegister(register)).toEqual({ valid: true, findings: [] });
});

test("findings past the limit are counted, not listed", async () => {
  const validation = await validateRegister(
    await edited((payload) => (payload.configurations[0].observability_candidate_ids = Array(6000).fill(0))),
  );
  expect([validation.valid, validation.findings.length, validation.omitted]).toEqual([false, 5000, 1000]);
});

test("a list of fixed length that has run wild is one finding", async () => {
  const { findings } = await validateRegister(
    await edited((payload) => (payload.configurations = Array(20_000).fill({}))),
  );
  expect(findings).toMatchObject([
    { rule: "extra_item", pointer: "/payload/configurations", received: "20,000 items" },
  ]);
});

test("any JSON in any place gives findings that can be shown, and no control character", async () => {
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.string({ unit: "binary" }),
    fc.constant("\x1b[2J\x9b"),
  );
  const change = fc.tuple(fc.array(fc.nat(), { minLength: 1, maxLength: 6 }), junk);
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 6 }), async (changes) => {
      const register = JSON.parse(exampleText());
      for (const [steps, value] of changes) {
        let [holder, key] = [register, "payload"];
        for (const step of steps) {
          const keys = holder[key] && typeof holder[key] === "object" ? Object.keys(holder[key]) : [];
          if (keys.length > 0) [holder, key] = [holder[key], keys[step % keys.length]];
        }
        holder[key] = structuredClone(value);
      }
      const text = JSON.stringify(register);
      const shown = formatFindings(await validateRegister(text), { name: "a.json", text });
      expect(shown).not.toMatch(/[^\P{Cc}\n]|\bundefined\b/u);
    }),
    { numRuns: 150 },
  );
});
