import { expect, test } from "bun:test";
import { WordTable } from "./word-table.ts";

test("a word is made once, wherever it stands, unless it is too long", () => {
  const made = [];
  const table = new WordTable(5, (word) => made.push(word));
  const text = "tower towers, a tower of towers";
  for (const { index, 0: word } of text.matchAll(/\w+/g)) table.get(text, index, index + word.length);
  expect(made).toEqual(["tower", "towers", "a", "of", "towers"]);
});

test("no word gets another's value, however full the table has been", () => {
  const table = new WordTable(40, (word) => word);
  const words = Array.from({ length: 60_000 }, (_, at) => (at % 40_000).toString(7).repeat(1 + (at >> 14)));
  expect(
    words
      .flatMap((word) => [word, word])
      .filter((word) => table.get(`é${word}`, 1, word.length + 1) !== word),
  ).toEqual([]);
});
