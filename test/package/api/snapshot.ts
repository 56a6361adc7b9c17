// A snapshot is a sorted text file of facts, `subject: trait`, with each subject's traits joined on one line.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const BETWEEN_TRAITS = " | ";

const pathOf = (name) => join(import.meta.dir, "snapshots", `${name}.txt`);

function split(line) {
  const at = line.indexOf(": ");
  return [line.slice(0, at), line.slice(at + 2)];
}

export function readSnapshot(name) {
  const lines = existsSync(pathOf(name))
    ? readFileSync(pathOf(name), "utf8").split("\n").filter(Boolean)
    : [];
  return lines
    .map(split)
    .flatMap(([subject, traits]) => traits.split(BETWEEN_TRAITS).map((trait) => `${subject}: ${trait}`));
}

export function writeSnapshot(name, facts) {
  const bySubject = Map.groupBy([...new Set(facts)].sort().map(split), ([subject]) => subject);
  const lines = [...bySubject].map(
    ([subject, pairs]) => `${subject}: ${pairs.map(([, trait]) => trait).join(BETWEEN_TRAITS)}\n`,
  );
  writeFileSync(pathOf(name), lines.join(""));
}

/** What was promised and is gone, and what is there but not yet promised. */
export function compare(promised, current) {
  const [before, now] = [new Set(promised), new Set(current)];
  return { broken: [...before.difference(now)], unrecorded: [...now.difference(before)] };
}
