// Lite reviews a second on one core, beside a bare Bun server that only parses the same bodies, and memory on the way.
// The first step includes the compiler's warming up.
//   TERCET_DATA=... bun test/bench/service/throughput.ts [requests]
import { distinctReviews, drive, spread, startBare, startServer } from "./harness.ts";

const TOTAL = Number(process.argv[2] ?? 100_000);
const STEPS = 10;
const CONNECTIONS = 32;

const nextBody = distinctReviews();
await using server = await startServer({ core: 0 });
const send = () => server.review(nextBody());

const steps = [];
const [startedAt, cpuAtStart] = [performance.now(), server.cpuSeconds()];
for (let step = 1; step <= STEPS; step++) {
  const [from, cpu] = [performance.now(), server.cpuSeconds()];
  const { count, median_ms, p99_ms } = spread(await drive(TOTAL / STEPS, CONNECTIONS, send));
  steps.push({
    requests: step * count,
    per_second: Math.round((1000 * count) / (performance.now() - from)),
    per_cpu_second: Math.round(count / (server.cpuSeconds() - cpu)),
    median_ms,
    p99_ms,
    resident_mib: Math.round(server.residentMiB()),
  });
}
const rate = (1000 * TOTAL) / (performance.now() - startedAt);
console.table(steps);
console.log(
  `${Math.round(rate)} a second, ${Math.round(TOTAL / (server.cpuSeconds() - cpuAtStart))} a CPU second`,
);

await using bare = await startBare(0);
const from = performance.now();
await drive(TOTAL / STEPS, CONNECTIONS, () => fetch(bare.url, { method: "POST", body: nextBody() }));
const bareRate = (1000 * TOTAL) / STEPS / (performance.now() - from);
console.log(
  `A review costs ${(bareRate / rate).toFixed(1)} bare requests (${Math.round(bareRate)} a second)`,
);
