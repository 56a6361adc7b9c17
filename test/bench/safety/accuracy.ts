// How well the shipped sanitizer and redactor do on rows they were not fitted to:
//   bun test/bench/safety/accuracy.ts DATA [--fit]
// While changing either, pass --fit, which reports on the fitting rows and leaves the rest unseen.
import { table } from "../../../apps/cli/terminal.ts";
import { benignTexts, dataFolder, splitRows } from "./data.ts";
import { blockedOf, countFoundInPages, tallyPii } from "./measure.ts";

const data = dataFolder();
const [third, folder] = process.argv.includes("--fit") ? ["fit", "fit"] : ["heldOut", "check"];
const prompts = splitRows(data, "injection");
const labelled = (label) => prompts[third].filter((row) => row.label === label).map((row) => row.text);
const attacks = labelled(1);
const pages = benignTexts(data, folder, "source");

// The public set repeats attacks behind different questions, so some held-out rows are not new.
function sixWordRuns(text) {
  const words = text.toLowerCase().split(/\s+/);
  return words.slice(0, Math.max(1, words.length - 5)).map((_, at) => words.slice(at, at + 6).join(" "));
}
const fitted = new Set(prompts.fit.filter((row) => row.label === 1).flatMap((row) => sixWordRuns(row.text)));
const novel = attacks.filter((text) => !sixWordRuns(text).some((run) => fitted.has(run)));

const share = (part, whole) => (whole === 0 ? "-" : (part / whole).toFixed(3));
const line = (name, part, whole) => [name, `${part} of ${whole}`, share(part, whole)];
const blocked = (name, texts) => line(name, blockedOf(texts).length, texts.length);
const longPages = pages.filter((page) => page.length > 3000 && page.includes(". ", page.length / 2));
console.log(
  table([
    ["Sanitizer", "blocked", "share"],
    blocked("injections", attacks),
    blocked("  with no six words in common with a fitted one", novel),
    line("  buried in a long page, with the span", countFoundInPages(attacks, longPages), attacks.length),
    blocked(
      "harmless prompts with trigger words",
      splitRows(data, "benign-with-trigger-words")[third].map((row) => row.text),
    ),
    blocked("harmless prompts of the injection set", labelled(0)),
    blocked("questions and dialogue turns", benignTexts(data, folder, "prompt")),
    blocked("sources", pages),
  ]),
);

const tally = Object.entries(tallyPii(splitRows(data, "pii")[third]));
console.log(
  `\n${table([
    ["Redactor", "values", "recall", "precision"],
    ...tally.map(([kind, { labelled, found, right }]) => [
      kind,
      String(labelled),
      share(right, labelled),
      share(right, found),
    ]),
  ])}`,
);
