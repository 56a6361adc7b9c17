import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { resolveConfig } from "../../../core/guard/config/resolve-config.ts";
import { KnowledgeBase } from "../../../core/knowledge/knowledge-base.ts";
import { localSearchModels } from "../../../worker/knowledge/search/local-models.ts";
import { ROOT } from "../../support/cli.ts";

mkdirSync(join(ROOT, ".cache"), { recursive: true });
const cache = new Database(join(ROOT, ".cache/search-models.sqlite"));
cache.exec("pragma journal_mode = wal; pragma synchronous = off; pragma busy_timeout = 9000");
cache.exec("create table if not exists c (k text primary key, v)");

async function eachRemembered(texts, prefix, compute) {
  const values = [];
  for (const text of texts) {
    const key = String(Bun.hash(prefix + text));
    const known = cache.query("select v from c where k = ?").get(key);
    values.push(known ? known.v : await compute(text));
    if (!known) cache.query("insert or replace into c values (?, ?)").run(key, values.at(-1));
  }
  return values;
}

const real = localSearchModels(resolveConfig({ threads: 1, late_interaction: true }));

const remembering = (model, tag) => ({
  name: model.name,
  rerank: (query, texts) =>
    eachRemembered(texts, `${tag}${query}\0`, async (text) => (await model.rerank(query, [text]))[0]),
});

// The default models on one thread, with their answers kept under .cache/, so that a second run costs seconds.
export const reranker = remembering(real.reranker, "r");
export const lateInteraction = remembering(real.lateInteraction, "l");
export const embedder = {
  name: real.embedder.name,
  async embed(texts) {
    const compute = async (text) => new Uint8Array((await real.embedder.embed([text], "passage"))[0].buffer);
    return (await eachRemembered(texts, "e", compute)).map(
      (bytes) => new Float32Array(new Uint8Array(bytes).buffer),
    );
  },
};

export async function knowledgeOf(documents, models = { embedder, reranker }, store?) {
  const knowledge = new KnowledgeBase({ models }, { store });
  for (const { id, text } of documents) await knowledge.addFact(id, text);
  return knowledge;
}
