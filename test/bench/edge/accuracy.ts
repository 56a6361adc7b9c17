// What the isolate's model gives up against the same model in float32.
//   TERCET_DATA=DIR bun test/bench/edge/accuracy.ts [EVERY_NTH_ROW]
import { table } from "../../../apps/cli/terminal.ts";
import { mean } from "../statistics.ts";
import { isolateChecker, tierChecker } from "./checkers.ts";
import { aurocOf, readSets, requestOf } from "./rows.ts";

const checkers = [await tierChecker("edge", "float32"), await isolateChecker()];
const lines = [];
for (const { name, rows } of readSets("check", Number(process.argv[2] ?? 4))) {
  const [exact, small] = [[], []];
  for (const row of rows) {
    exact.push(...(await checkers[0].check([requestOf(row)])));
    small.push(...(await checkers[1].check([requestOf(row)])));
  }
  const rejects = ({ unsupported }) => unsupported > checkers[1].rejectAbove;
  const agreement = mean(exact.map((assessment, at) => Number(rejects(assessment) === rejects(small[at]))));
  lines.push({
    name: `${name} (${rows.length})`,
    figures: [aurocOf(rows, exact), aurocOf(rows, small), agreement],
  });
}
lines.push({ name: "mean", figures: [0, 1, 2].map((at) => mean(lines.map(({ figures }) => figures[at]))) });
console.log(
  table([
    ["set (rows)", "AUROC float32", "AUROC isolate", "same verdict"],
    ...lines.map(({ name, figures }) => [name, ...figures.map((figure) => figure.toFixed(4))]),
  ]),
);
