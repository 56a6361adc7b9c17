// Documents and queries with known answers. Settings are chosen on `fit`, and reported on `check`.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createRandom } from "../../../core/common/random.ts";
import { splitSentences } from "../../../core/guard/text/sentences.ts";

function readRows(...path) {
  if (!process.env.TERCET_DATA) throw new Error("Set TERCET_DATA to the folder of public data.");
  const text = readFileSync(join(process.env.TERCET_DATA, ...path), "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Abstracts on aeronautics, with several answers to each query. Every other query is for fitting. */
export function cranfield() {
  return {
    documents: readRows("retrieval", "cranfield-documents.jsonl").filter(({ text }) => text.trim()),
    queries: readRows("retrieval", "cranfield-queries.jsonl").map((query, index) => ({
      ...query,
      part: index % 2 ? "check" : "fit",
    })),
  };
}

/** One labelled row for each source of the faithfulness sets, a supported one if there is any. */
export function faithfulnessRows(part) {
  return readdirSync(join(process.env.TERCET_DATA, "faithfulness", part))
    .sort()
    .flatMap((file) => {
      const rows = readRows("faithfulness", part, file).sort((a, b) => a.label - b.label);
      return [
        ...new Map(rows.map((row) => [row.group, { ...row, set: file.replace(".jsonl", "") }])).values(),
      ];
    });
}

export function sentencesOf(text) {
  return splitSentences(text).map(({ start, end }) => text.slice(start, end));
}

/** News, web pages, records and snippets. A query is a row's question, or the middle sentence of its answer. */
export function sources(part) {
  const rows = faithfulnessRows(part);
  const queries = rows.flatMap(({ set, group, prompt, response, label }) => {
    const sentences = sentencesOf(response);
    const query = set === "ragtruth-qa" ? prompt : sentences[sentences.length >> 1];
    return query && (label === 1 || set === "ragtruth-qa") ? { query, relevant: [group], part } : [];
  });
  return {
    documents: rows.map(({ group, source }) => ({ id: group, text: source })),
    queries: queries.filter((_, index) => index % Math.ceil(queries.length / 150) === 0),
  };
}

const MAKERS = "Alder Birch Cedar Damson Elder Fennel Gorse Hazel Ivy Juniper".split(" ");
const WARES = "kettle toaster blender lamp heater fan drill router".split(" ");
const FACTS = [
  [
    (ware, n) => `The warranty on the ${ware} lasts ${n} months.`,
    (ware) => `How long is the ${ware} under warranty?`,
  ],
  [
    (ware, n) => `The ${ware} costs $${n}, including delivery.`,
    (ware) => `What is the price of the ${ware}?`,
  ],
  [(ware, n) => `The ${ware} weighs ${n} ounces in its box.`, (ware) => `How heavy is the ${ware}?`],
];

/** Made-up facts that differ in a word or a code, where borrowing from similar texts can only mislead. */
export function catalogue(part) {
  const random = createRandom(part === "fit" ? 1 : 2);
  const wares = MAKERS.flatMap((maker) => WARES.map((ware) => `${maker} ${ware}`));
  const codes = new Set(
    wares.map(() => `${"XKRT"[random.below(4)]}${"AB"[random.below(2)]}-${4000 + random.below(60)}`),
  );
  const facts = [...wares, ...[...codes].map((code) => `part ${code}`)].flatMap((ware) =>
    FACTS.map(([state, ask]) => ({ text: state(ware, 6 + random.below(60)), query: ask(ware) })),
  );
  const asked = facts.map(({ query }, index) => ({ query, relevant: [`${index}`], part }));
  return {
    documents: facts.map(({ text }, index) => ({ id: `${index}`, text })),
    queries: random.shuffle(asked).slice(0, 100),
  };
}

/** Those that the command line names, or else all. */
export function chosenCollections(part) {
  const all = Object.entries({ cranfield, catalogue, sources });
  const named = all.filter(([name]) => process.argv.includes(name));
  return (named.length > 0 ? named : all).map(([name, read]) => ({ name, ...read(part) }));
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
