// Cranfield through a server with its default settings: ingest, then search.
// Usage: TERCET_DATA=DIR bun test/bench/knowledge/service.ts [serve's flags]
import { removeScratchFolders, scratchFolder, TERCET } from "../../support/cli.ts";
import { postJson, startListening } from "../../support/server.ts";
import { cranfield } from "./collections.ts";
import { ndcgByPart } from "./ndcg.ts";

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

const waiting = documents.values();
async function ingest() {
  for (const { id, text } of waiting) await answer(postJson(`${base}/ingest`, { doc_id: id, text }));
}

async function search(query) {
  return (await answer(fetch(`${base}/search?${new URLSearchParams({ query, top_k: 10 })}`))).results;
}

try {
  const started = performance.now();
  await Promise.all(Array.from({ length: CLIENTS }, ingest));
  const ingested = performance.now();
  console.log(`${documents.length} documents ingested in ${((ingested - started) / 1000).toFixed(1)} s`);
  console.log("nDCG@10", await ndcgByPart(queries, search));
  console.log(`${Math.round((performance.now() - ingested) / queries.length)} ms a search`);
} finally {
  await server.stop();
  removeScratchFolders();
}
