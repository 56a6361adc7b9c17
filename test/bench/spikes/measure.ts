import { needsEventRoot } from "../../support/events-data.ts";

export const PEER_PACKAGES = ["torch", "numpy", "snntorch", "spikingjelly", "tonic"];

export function rootOf(name) {
  const root = needsEventRoot(name);
  if (!root) throw new Error("Set TERCET_DATA to the folder of real data.");
  return root;
}

/** Runs a program on one thread. Its CPU seconds include those of the children that it waited for. */
export async function timed(command) {
  const started = performance.now();
  const env = { ...process.env, OMP_NUM_THREADS: "1", MKL_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
  const child = Bun.spawn(command, { env, stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (code !== 0) throw new Error(`${command.join(" ")} failed:\n${stderr}`);
  const { cpuTime, maxRSS } = child.resourceUsage();
  const wall = (performance.now() - started) / 1000;
  return { result: JSON.parse(stdout), cpu: Number(cpuTime.total) / 1e6, wall, mebibytes: maxRSS / 2 ** 20 };
}

/** The built command on Node, as users run it. */
export function tercet(...args) {
  return timed(["node", `${import.meta.dir}/../../../dist/apps/cli/main.js`, ...args, "--json"]);
}
