// A tenant of 100,000 chunks beside a small one, on both engines: writes, recall and search time.
//   TERCET_DATA=... bun test/bench/storage/search.ts [CHUNKS]
// The small tenant has real documents with their real vectors. The large one has those too, and is filled up
// with blends of two of them, which crowd a query as further real chunks would.
import { createRandom } from "../../../core/common/random.ts";
import { KnowledgeSearch } from "../../../core/knowledge/search/knowledge-search.ts";
import { dot, normalise } from "../../../core/knowledge/search/vectors.ts";
import { documentOf } from "../../knowledge/store-contract.ts";
import { embedder, knowledgeOf } from "../knowledge/cached-models.ts";
import { cranfield, mean, sources } from "../knowledge/collections.ts";
import { bothEngines } from "./harness.ts";

const CHUNKS = Number(process.argv[2] ?? 100_000);
const PER_DOCUMENT = 100;
const QUERIES = 50;

await using bench = await bothEngines();
const { SQLite, PostgreSQL } = bench.engines;
const collections = [cranfield(), sources("check")];
await knowledgeOf(
  collections.flatMap(({ documents }) => documents),
  { embedder },
  SQLite.knowledge,
);
const everything = { since: 0, embedder: embedder.name, mostChunks: CHUNKS };
const real = (await SQLite.knowledge.changes("default", everything)).documents.flatMap(
  ({ chunks }) => chunks,
);
const random = createRandom(0);
const large = Array.from({ length: CHUNKS }, (_, at) => {
  if (at < real.length) return real[at];
  const [a, b] = [real[random.below(real.length)], real[random.below(real.length)]];
  const text = a.text.slice(0, a.text.length >> 1) + b.text.slice(b.text.length >> 1);
  return { text, vector: normalise(a.vector.map((value, index) => value + b.vector[index])) };
}).map((chunk, at) => ({ ...chunk, id: at + 1 }));

for (const [engine, { knowledge }] of Object.entries(bench.engines)) {
  const { clock, own, database } = await bench.timed(async () => {
    for (const [tenant, all] of Object.entries({ large, small: large.slice(0, real.length) })) {
      for (let first = 0; first < all.length; first += PER_DOCUMENT) {
        const chunks = all.slice(first, first + PER_DOCUMENT);
        const embedded = { embedder: embedder.name, vectors: chunks.map(({ vector }) => vector) };
        const document = documentOf(
          `d${first}`,
          chunks.map(({ text }) => text),
          { embedded },
        );
        await knowledge.put(tenant, document, { expect: "any", mostChunks: CHUNKS });
      }
    }
  });
  console.log(`${engine}: stored ${CHUNKS} + ${real.length} chunks in ${seconds({ clock, own, database })}`);
}

const queries = collections.flatMap(({ queries }) =>
  queries.filter(({ part }) => part === "check").slice(0, QUERIES / 2),
);
const vectors = await embedder.embed(queries.map(({ query }) => query));
for (const [tenant, all] of Object.entries({ large, small: large.slice(0, real.length) })) {
  const recalls = { 10: [], 50: [] };
  for (const vector of vectors) {
    const exact = all.map((chunk) => [dot(chunk.vector, vector), chunk.id]).sort((a, b) => b[0] - a[0]);
    const found = await PostgreSQL.knowledge.nearest(tenant, { embedder: embedder.name, vector, topK: 50 });
    for (const [depth, shares] of Object.entries(recalls))
      shares.push(
        mean(exact.slice(0, Number(depth)).map(([, id]) => Number(found.some((hit) => hit.id === id)))),
      );
  }
  console.log(
    `pgvector, ${all.length} chunks: recall ${mean(recalls[10]).toFixed(3)} at 10, ${mean(recalls[50]).toFixed(3)} at 50`,
  );
}

async function report(name, ask) {
  const clocks = [];
  await ask(0);
  const { own, database } = await bench.timed(async () => {
    for (const at of queries.keys()) {
      const start = performance.now();
      await ask(at);
      clocks.push(performance.now() - start);
    }
  });
  const [median, p95] = [0.5, 0.95].map((share) =>
    clocks.sort((a, b) => a - b)[Math.floor(share * clocks.length)].toFixed(0),
  );
  const each = (ms) => (ms / queries.length).toFixed(0);
  console.log(`${name}: median ${median} ms, p95 ${p95} ms (processor ${each(own)} + ${each(database)} ms)`);
}

const nearest = (at) =>
  PostgreSQL.knowledge.nearest("large", { embedder: embedder.name, vector: vectors[at], topK: 50 });
await report("pgvector's nearest 50, straight after the writes", nearest);
await PostgreSQL.postgres.run((db) => db.execute("VACUUM ANALYZE"));
await report("pgvector's nearest 50, after vacuum", nearest);
for (const [engine, { knowledge }] of Object.entries(bench.engines)) {
  const search = new KnowledgeSearch(knowledge, { models: { embedder } });
  const ask = (at) => search.retrieve(queries[at].query, { tenant: "large", topK: 5 });
  console.log(
    `${engine}: a process's first search, which builds its index: ${seconds(await bench.timed(() => ask(0)))}`,
  );
  await report(`${engine}: a whole search, less the models`, ask);
  search.close();
}

function seconds({ clock, own, database }) {
  const [a, b, c] = [clock, own, database].map((ms) => (ms / 1000).toFixed(1));
  return `${a} s (processor ${b} + ${c} s)`;
}
