// Times a register check beside ajv, given the same parse and digest, and the command beside a bare Node.
// Everything timed runs on Node from dist/, so build first.
//   bun test/bench/register.ts [REGISTER.json]
import { join } from "node:path";
import { table } from "../../apps/cli/terminal.ts";
import { ROOT } from "../support/cli.ts";
import { needsData } from "../support/needs.ts";
import { median } from "./statistics.ts";

const COMMAND_RUNS = 21;

const dist = process.env.TERCET_DIST ?? join(ROOT, "dist");
const file =
  process.argv[2] ??
  needsData("register/register.json") ??
  join(ROOT, "docs/examples/register/register.json");
const inNode = join(import.meta.dir, "register-in-node.mjs");

function node(args) {
  const started = performance.now();
  const { success, stdout, stderr, resourceUsage } = Bun.spawnSync(["node", ...args]);
  if (!success) throw new Error(`node ${args.join(" ")} failed: ${stderr}${stdout}`);
  const cpu = Number(resourceUsage.cpuTime.total) / 1000;
  return { stdout: String(stdout), wall: performance.now() - started, cpu };
}

function printTimes(title, samples) {
  const rows = Object.entries(samples).map(([name, runs]) => [
    name,
    median(runs.map((run) => run.cpu)).toFixed(2),
    median(runs.map((run) => run.wall)).toFixed(2),
    Math.min(...runs.map((run) => run.wall)).toFixed(2),
  ]);
  console.log(`\n${table([[title, "median CPU ms", "median wall ms", "least wall ms"], ...rows])}`);
}

console.log(`${file}, on Node ${node(["--version"]).stdout.trim()}`);
printTimes("Warm check", JSON.parse(node([inNode, "warm", dist, file]).stdout));

const commands = {
  "node, doing nothing": ["-e", ""],
  "tercet register validate": [join(dist, "apps/cli/main.js"), "register", "validate", file],
  "ajv: compile, parse, check, digest": [inNode, "once", dist, file, node([inNode, "schema", dist]).stdout],
};
const runs = Object.fromEntries(Object.keys(commands).map((name) => [name, []]));
for (let round = 0; round < COMMAND_RUNS; round++) {
  for (const [name, args] of Object.entries(commands)) runs[name].push(node(args));
}
printTimes("Whole process", runs);
