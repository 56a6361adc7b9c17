// A `tercet serve` as it would be deployed (keys, a rate, the audit, metrics, JSON logs), and load for it on loopback.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT, tercet } from "../../support/cli.ts";
import { startListening } from "../../support/server.ts";

const TICKS_A_SECOND = 100;
const BARE = `const { url } = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: async (request) => Response.json(request.method === "POST" ? await request.json() : {}) });
console.error(url.href);`;

const pinnedTo = (core) => (core === undefined ? [] : ["taskset", "-c", String(core)]);

/** The peer: a Bun server that only parses a body and sends it back. */
export const startBare = (core = undefined) =>
  startListening([...pinnedTo(core), process.execPath, "-e", BARE]);

/** With `core`, the server and all its threads are held to that one. */
export async function startServer({ tier = "lite", core = undefined, bunFlags = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tercet-bench-"));
  const where = ["--data-dir", join(folder, "data")];
  const keyOf = async (tenant) =>
    (await tercet(["keys", "create", "--tenant", tenant, ...where])).stdout.trim();
  const [key, otherKey] = [await keyOf("busy"), await keyOf("quiet")];
  await tercet(["tenants", "set", "busy", "--rate", "100000000", ...where]);
  const log = join(folder, "log");
  const serve = [join(ROOT, "apps/cli/main.ts"), "serve", "--tier", tier, "--port", "0", ...where];
  const child = Bun.spawn([...pinnedTo(core), process.execPath, ...bunFlags, ...serve], {
    env: { ...process.env, SVC_GUARD_LOG_JSON: "true" },
    stderr: Bun.file(log),
  });
  while (!readFileSync(log, "utf8").includes("Ready")) {
    if (child.exitCode !== null) throw new Error(readFileSync(log, "utf8"));
    await Bun.sleep(100);
  }
  const url = /http:\/\/[\d.:]+/.exec(readFileSync(log, "utf8"))[0];
  return {
    url,
    pid: child.pid,
    key,
    otherKey,
    review: (body, as = key, signal = undefined) =>
      fetch(`${url}/v1/review`, { method: "POST", body, headers: { "x-api-key": as }, signal }),
    /** Of all its threads. */
    cpuSeconds() {
      const [user, system] = readFileSync(`/proc/${child.pid}/stat`, "utf8")
        .split(") ")[1]
        .split(" ")
        .slice(11);
      return (Number(user) + Number(system)) / TICKS_A_SECOND;
    },
    residentMiB: () =>
      Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) / 1024,
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.exited;
      rmSync(folder, { recursive: true });
    },
  };
}

function newsRows() {
  const folder = process.env.TERCET_DATA;
  if (!folder) throw new Error("Set TERCET_DATA to the folder of the public data.");
  const lines = readFileSync(join(folder, "faithfulness/check/qags.jsonl"), "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line)).filter(({ source }) => source.length >= 1024);
}

/** Makes request bodies: 1 KB of a news article and a real summary of it. No two have the same source. */
export function distinctReviews() {
  const rows = newsRows();
  let count = 0;
  return () => {
    const { source, response } = rows[count % rows.length];
    return JSON.stringify({ source: `Report ${++count}. ${source}`.slice(0, 1024), response });
  };
}

/** Sends `total` requests over `connections`, and returns each one's time in milliseconds. */
export async function drive(total, connections, send) {
  const times = [];
  let started = 0;
  async function loop() {
    while (started++ < total) {
      const from = performance.now();
      const reply = await send();
      const text = await reply.text();
      if (!reply.ok) throw new Error(text);
      times.push(performance.now() - from);
    }
  }
  await Promise.all(Array.from({ length: connections }, loop));
  return times;
}

export function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => Number(sorted[Math.floor(share * (sorted.length - 1))]?.toFixed(1));
  return { count: times.length, median_ms: at(0.5), p99_ms: at(0.99), max_ms: at(1) };
}
