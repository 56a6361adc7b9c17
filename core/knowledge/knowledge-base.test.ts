import { expect, test } from "bun:test";
import { CoherenceScorer } from "../guard/scoring/coherence-scorer.ts";
import { KnowledgeBase } from "./knowledge-base.ts";

const REFUNDS = "Refunds are paid within 14 days.";
const codeOf = (work) =>
  work.then(
    () => "no error",
    ({ code }) => code,
  );

/** Counts what it embeds. Its vectors tell texts apart by length alone. */
function countingEmbedder() {
  const embedder = {
    name: "lengths",
    passages: 0,
    fails: false,
    async embed(texts, role) {
      if (embedder.fails) throw new Error("No.");
      if (role === "passage") embedder.passages += texts.length;
      return texts.map(({ length }) => Float32Array.of(Math.cos(length), Math.sin(length)));
    },
  };
  return embedder;
}

test("a fact grounds a scorer, and its replacement ends the cached verdict", async () => {
  const knowledge = new KnowledgeBase();
  const scorer = new CoherenceScorer({ retriever: knowledge });
  await knowledge.addFact("refunds", REFUNDS);
  expect(await scorer.review({ response: REFUNDS })).toMatchObject({
    outcome: "supported",
    evidence: { basis: "knowledge", attributions: [{ doc_id: "refunds" }] },
  });
  await scorer.review({ response: REFUNDS });
  expect(scorer.cacheStats.hits).toBe(1);
  await knowledge.addFact("refunds", REFUNDS.replace("14", "30"));
  expect((await scorer.review({ response: REFUNDS })).outcome).toBe("unsupported");
  expect((await scorer.review({ response: REFUNDS }, { tenant: "other" })).outcome).toBe("abstained");
});

test("a repeated id is a retry if its content is the same, and refused if not", async () => {
  const embedder = countingEmbedder();
  const knowledge = new KnowledgeBase({ models: { embedder } });
  const request = { doc_id: "a", text: REFUNDS };
  const racing = await Promise.all([knowledge.ingest(request), knowledge.ingest(request)]);
  expect(racing.map(({ status }) => status).sort()).toEqual(["created", "unchanged"]);
  embedder.passages = 0;
  expect((await knowledge.ingest(request)).status).toBe("unchanged");
  expect(await codeOf(knowledge.ingest({ ...request, text: "Other." }))).toBe("document_exists");
  expect(embedder.passages).toBe(0);
  expect((await knowledge.ingest({ ...request, text: "Other." }, { replace: true })).status).toBe("updated");
});

test("an update that fails leaves the document as it was", async () => {
  const embedder = countingEmbedder();
  const knowledge = new KnowledgeBase({ models: { embedder }, knowledge_max_chunks: 2 });
  await knowledge.ingest({ doc_id: "a", text: REFUNDS, source: "Terms" });
  const before = await knowledge.get("a");
  expect(await codeOf(knowledge.update("a", { text: " \n\0" }))).toBe("empty_document");
  expect(await codeOf(knowledge.update("a", { text: `${REFUNDS} `.repeat(200) }))).toBe("knowledge_full");
  expect(await codeOf(knowledge.update("a", { text: "New.", doc_id: "b" }))).toBe("invalid_request");
  expect(await codeOf(knowledge.update("b", { text: "New." }))).toBe("no_such_document");
  await expect(knowledge.update("a", { text: "New." }, { signal: AbortSignal.abort() })).rejects.toThrow();
  embedder.fails = true;
  await expect(knowledge.update("a", { text: "New." })).rejects.toThrow("No.");
  expect(await knowledge.get("a")).toEqual(before);
  embedder.fails = false;
  expect(await knowledge.update("a", { text: "New." })).toMatchObject({ source: "Terms", status: "updated" });
});

test("a large document is stored before it is embedded, and is found meanwhile", async () => {
  const knowledge = new KnowledgeBase(
    { models: { embedder: countingEmbedder() } },
    { mostEmbeddedAtOnce: 1 },
  );
  const { notes } = await knowledge.ingest({ text: `${"The tide turns. ".repeat(200)}${REFUNDS}` });
  expect(notes).toEqual([expect.stringContaining("until its chunks are embedded")]);
  const { results } = await knowledge.search("refunds");
  expect(results.some(({ text }) => text.includes(REFUNDS))).toBe(true);
  expect(await knowledge.store.unembedded("default", "lengths", { limit: 1 })).toEqual([]);
});

test("lists every document once, page by page", async () => {
  const knowledge = new KnowledgeBase();
  for (const id of "dbca") await knowledge.addFact(id, REFUNDS);
  const first = await knowledge.list({ limit: 2 });
  expect(first).toMatchObject({ documents: [{ doc_id: "a" }, { doc_id: "b" }], total: 4, total_chunks: 4 });
  expect(await knowledge.list({ limit: 2, cursor: first.next_cursor })).toMatchObject({
    documents: [{ doc_id: "c" }, { doc_id: "d" }],
    next_cursor: null,
  });
});

test("stores no text that a database would refuse", async () => {
  const knowledge = new KnowledgeBase();
  await knowledge.addFact("a", "\ufeffOne\0 \ud800.\r\nTwo.");
  expect((await knowledge.get("a")).text).toBe("One \ufffd.\nTwo.");
  for (const id of ["", " a", "..", "a\0", "\ud800", "a".repeat(513)])
    expect(await codeOf(knowledge.addFact(id, REFUNDS))).toBe("invalid_request");
});

test("says that it cannot read a file where there is no reader", async () => {
  expect(await codeOf(new KnowledgeBase().ingest({ name: "a.pdf", file: new Uint8Array(9) }))).toBe(
    "reader_missing",
  );
});
