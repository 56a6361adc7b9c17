import { readFileSync } from "node:fs";
import { childrenOf } from "../../support/processes.ts";

/** Of a process, its live children and those that it has waited for. */
export function processorMs({ pid }, withChildren) {
  const times = readFileSync(`/proc/${pid}/stat`, "utf8")
    .split(") ")[1]
    .split(" ")
    .slice(11, withChildren ? 15 : 13);
  const children = withChildren
    ? childrenOf({ pid }, "").map((child) => processorMs({ pid: child }, true))
    : [];
  return [...times.map((ticks) => 10 * Number(ticks)), ...children].reduce((sum, ms) => sum + ms);
}
