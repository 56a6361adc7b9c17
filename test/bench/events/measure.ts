import { existsSync, readFileSync } from "node:fs";

/** The CPU seconds of this process and, where /proc shows them, of its running children. */
function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  const list = `/proc/self/task/${process.pid}/children`;
  const children = existsSync(list) ? readFileSync(list, "utf8").split(" ").filter(Boolean) : [];
  const ticks = children.flatMap((pid) => readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15));
  return (user + system) / 1e6 + ticks.reduce((sum, count) => sum + Number(count) / 100, 0);
}

export async function measured(work) {
  const [cpu, wall] = [cpuSeconds(), performance.now()];
  const result = await work();
  return { result, cpu: cpuSeconds() - cpu, wall: (performance.now() - wall) / 1000 };
}

export function seconds({ cpu, wall }) {
  return `${cpu.toFixed(2)} s of CPU (${wall.toFixed(2)} s by the clock)`;
}

export function peakMemory() {
  return `${Math.round(process.resourceUsage().maxRSS / 1024)} MiB`;
}
