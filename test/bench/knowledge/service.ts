// Cranfield through a server with its default settings: ingest, search, tune the embeddings, and search again.
// Usage: TERCET_DATA=DIR bun test/bench/knowledge/service.ts [serve's flags]
import { removeScratchFolders, scratchFolder, TERCET } from "../../support/cli.ts";
import { postJson, startListening } from "../../support/server.ts";
import { cranfield, mean, ndcgAt10 } from "./collections.ts";

const CLIENTS = 4;
const { documents, queries } = cranfield();
const flags = ["--port", "0", "--tier", "lite", "--data-dir", scratchFolder(), ...process.argv.slice(2)];
const server = await startListening([...TERCET, "serve", ...flags]);
const base = `${server.url}/v1/knowledge`;

async function answer(request) {
  const response = await request;
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function until(url, holds) {
  for (; ; await Bun.sleep(500)) {
    const body = await answer(fetch(url));
    if (holds(body)) return body;
  }
}

async function searchAll(title) {
  const runs = [];
  for (const { query, relevant, part } of queries) {
    const started = performance.now();
    const { results } = await answer(fetch(`${base}/search?${new URLSearchParams({ query, top_k: 10 })}`));
    runs.push({
      part,
      ms: performance.now() - started,
      ndcg: ndcgAt10(
        results.map(({ doc_id }) => doc_id),
        relevant,
      ),
    });
  }
  const ndcg = (...parts) =>
    mean(runs.filter(({ part }) => parts.includes(part)).map((run) => run.ndcg)).toFixed(3);
  const median = runs.map(({ ms }) => ms).sort((a, b) => a - b)[runs.length >> 1];
  console.log(
    `${title}: nDCG@10 ${ndcg("fit", "check")} (fit ${ndcg("fit")}, check ${ndcg("check")}); median ${Math.round(median)} ms`,
  );
}

async function timed(title, work) {
  const started = performance.now();
  await work();
  console.log(`${title} in ${((performance.now() - started) / 1000).toFixed(1)} s`);
}

try {
  const waiting = documents.values();
  const ingest = async () => {
    for (const { id, text } of waiting) await answer(postJson(`${base}/ingest`, { doc_id: id, text }));
  };
  await timed(`Ingested ${documents.length} documents`, () =>
    Promise.all(Array.from({ length: CLIENTS }, ingest)),
  );
  await searchAll("Default");
  await timed("Tuned", async () => {
    const { job_id } = await answer(fetch(`${base}/tune-embeddings`, { method: "POST" }));
    const { result, error } = await until(`${server.url}/api/jobs/${job_id}`, (job) => job.finished_at);
    console.log(result ?? error, await until(`${base}/tune-embeddings`, (status) => !status.job_id));
  });
  await searchAll("Tuned");
} finally {
  await server.stop();
  removeScratchFolders();
}
