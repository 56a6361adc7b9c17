// CPU time to ingest and to search with reranking, on one thread, beside the usual Python stack.
// Usage: TERCET_DATA=DIR bun test/bench/knowledge/peer.ts
import { join } from "node:path";
import { resolveConfig } from "../../../core/guard/config/resolve-config.ts";
import { chunkText } from "../../../core/knowledge/documents/chunk-text.ts";
import { KnowledgeBase } from "../../../core/knowledge/knowledge-base.ts";
import { localSearchModels } from "../../../worker/knowledge/search/local-models.ts";
import { run } from "../../support/cli.ts";
import { cpuMs } from "../guard/data.ts";
import { pythonWith } from "../peers.ts";
import { cranfield } from "./collections.ts";

const documents = cranfield().documents.slice(0, 120);
const queries = cranfield()
  .queries.slice(0, 10)
  .map(({ query }) => query);
const chunks = documents.flatMap(({ text }) => chunkText(text));
const models = localSearchModels(resolveConfig({ threads: 1 }));
await models.embedder.embed(chunks.slice(0, 3), "passage");
await models.reranker.rerank("warm", chunks.slice(0, 3));

const knowledge = new KnowledgeBase({ models });
const ours = {
  ingest: await cpuMs(async () => {
    for (const { id, text } of documents) await knowledge.addFact(id, text);
  }),
  search: await cpuMs(async () => {
    for (const query of queries) await knowledge.search(query, { topK: 10 });
  }),
};

const python = await pythonWith(["sentence-transformers", "bm25s", "PyStemmer"]);
const task = {
  chunks,
  queries,
  embedder: models.embedder.name,
  reranker: models.reranker.name,
  reranked: 15,
};
const { stdout, stderr, code } = await run([python, join(import.meta.dir, "peer.py")], {
  stdin: JSON.stringify(task),
});
if (code !== 0) throw new Error(stderr);
const theirs = JSON.parse(stdout);

const row = (name, count) => ({
  "Tercet, CPU ms": (ours[name] / count).toFixed(1),
  "Python, CPU ms": (theirs[name] / count).toFixed(1),
  ratio: (theirs[name] / ours[name]).toFixed(2),
});
console.table({
  "ingest, each chunk": row("ingest", chunks.length),
  "search for 10": row("search", queries.length),
});
