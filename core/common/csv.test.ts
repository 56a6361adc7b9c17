import { expect, test } from "bun:test";
import { readCsv, writeCsv } from "./csv.ts";

const read = (text) => readCsv(text, "t.csv", { name: ["name"], age: ["age", "years old"] }, ["name"]);

test.each([
  ["name,age\nAda,36\n", 2],
  ['People, 2024\r\n\r\nYears Old;NAME\r\n;\r\n36;" Ada"\r\n', 5],
  ["note\tname\tage\r\r\n\tAda\t36\t\r\r\nnote\tname\tage", 2],
  ["sep=|\rname|age\rAda|36", 3],
])("reads %j", (text, line) => {
  expect(read(text)).toEqual([{ line, values: { name: "Ada", age: "36" } }]);
});

test("counts the lines inside a quoted cell, and reads an absent column as empty", () => {
  expect(read('name\n"A,\nda"\nBo')).toEqual([
    { line: 2, values: { name: "A,\nda", age: "" } },
    { line: 4, values: { name: "Bo", age: "" } },
  ]);
});

test.each([
  ["who,age\nAda,36", 't.csv has no header row. Add one that names "name"'],
  ["name,age,AGE\n", 'two columns called "AGE"'],
  ["name,age\nLovelace, Ada,36", "3 cells on line 2, not 2"],
  ['name,age\nBo,1\n"Ada,36\n', "stray quote in the row on line 3"],
])("refuses %j", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("writes text so that no spreadsheet runs it", () => {
  expect(writeCsv([["=1+1\n2", " @a", -2, 'say "hi"', null], ["plain"]])).toBe(
    `"'=1+1\n2","' @a",-2,"say ""hi""",\r\nplain\r\n`,
  );
});
