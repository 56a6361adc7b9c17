import { expect, test } from "bun:test";
import fc from "fast-check";
import { splitSentences } from "./sentences.ts";

const sentences = (text) => splitSentences(text).map(({ start, end }) => text.slice(start, end));

test.each([
  [["Dr. Okafor joined Acme Inc. in 2019.", "She left in 2021."]],
  [["It cost $3.50, e.g. for a child.", "Adults pay more."]],
  [["J. R. R. Tolkien moved to the U.S. in a story.", "It is not true."]],
  [["She moved to the U.S.", "He stayed."]],
  [["the shop opens at nine.", "it closes at five."]],
  [['"Is it open?" she asked.', "It was."]],
  [["It opened in 1889.", "5 people came."]],
  [["It is 330 m tall.[1]", "It is iron.[2, 3]"]],
  [["Heat it to 180 °C.", "Wait."]],
  [["See No. 5 on p. 12 of Fig. 3.", "Then stop!"]],
])("splits %j", (parts) => {
  expect(sentences(parts.join(" "))).toEqual(parts);
});

test("a line break ends a sentence, unless the line was only wrapped", () => {
  expect(sentences("Opening hours\r\nWe open at nine and\r\nclose at five.")).toEqual([
    "Opening hours",
    "We open at nine and\r\nclose at five.",
  ]);
});

test("a lost space does not join sentences, and an address stays whole", () => {
  expect(sentences("It began in the last century.It spread, says example.com today.")).toEqual([
    "It began in the last century.",
    "It spread, says example.com today.",
  ]);
});

test("no text is lost or repeated", () => {
  const piece = fc.constantFrom("Dr.", "a", "It", ". ", "?", "\n", " ", "3.5", '"', "[1]", "。", "…");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const text = pieces.join("");
      expect(sentences(text).join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    }),
  );
});
