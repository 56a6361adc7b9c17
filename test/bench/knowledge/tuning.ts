// What tuning gains on the sentences that it holds out, and what it does to real queries, which it never sees.
// Usage: TERCET_DATA=DIR bun test/bench/knowledge/tuning.ts [cranfield|catalogue|sources]
import { sampleChunks } from "../../../core/knowledge/tuning/sample.ts";
import { swapTuning } from "../../../core/knowledge/tuning/swap-tuning.ts";
import { tuneEmbeddings } from "../../../core/knowledge/tuning/tune-embeddings.ts";
import { baselinesOn } from "./baselines.ts";
import { embedder, knowledgeOf } from "./cached-models.ts";
import { chosenCollections } from "./collections.ts";
import { ndcgByPart, searchOf } from "./ndcg.ts";

const tenant = "default";

for (const { name, documents, queries } of chosenCollections("check")) {
  const knowledge = await knowledgeOf(documents);
  const { store, searcher } = knowledge;
  const table = {};
  async function measure(when) {
    const baselines = await baselinesOn(store, await searcher.embedderOf(tenant));
    table[`plain dense, ${when}`] = await ndcgByPart(queries, baselines["plain dense"]);
    table[`default, ${when}`] = await ndcgByPart(queries, searchOf(knowledge));
  }
  await measure("before");
  const { result, tuning } = await tuneEmbeddings({ sample: await sampleChunks(store, tenant), embedder });
  if (tuning) {
    await swapTuning(knowledge, { tenant, weights: tuning.write(), replaces: embedder.name });
    await measure("tuned");
  }
  console.log(name, result);
  console.table(table);
}
