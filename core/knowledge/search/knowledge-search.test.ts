// The search by BM25 alone. test/knowledge/search.test.ts adds the models.
import { expect, spyOn, test } from "bun:test";
import { KnowledgeBase } from "../knowledge-base.ts";
import { createMemoryKnowledgeStore } from "../memory-store.ts";

const texts = async (knowledge, query, options?) =>
  (await knowledge.search(query, options)).results.map(({ text }) => text);

test("another writer's changes are seen, even those that the store has since forgotten", async () => {
  const store = createMemoryKnowledgeStore(2);
  const [writer, reader] = [new KnowledgeBase({}, { store }), new KnowledgeBase({}, { store })];
  await writer.addFact("a", "Otters swim.");
  await writer.addFact("b", "Otters dive.");
  expect(await texts(reader, "otters")).toHaveLength(2);
  await writer.addFact("a", "Herons wade.");
  expect(await texts(reader, "otters")).toEqual(["Otters dive."]);
  await writer.delete("b");
  for (const id of "cdef") await writer.addFact(id, "Voles dig.").then(() => writer.delete(id));
  expect(await reader.search("otters")).toEqual({ results: [], confidence: 0 });
  expect(await texts(reader, "herons")).toEqual(["Herons wade."]);
});

test("another tenant's documents change neither results, scores nor confidence", async () => {
  const knowledge = new KnowledgeBase();
  await knowledge.addFact("a", "Otters swim in rivers.");
  await knowledge.addFact("b", "Herons wade in rivers and lakes.");
  const before = await knowledge.search("otters in rivers");
  for (const id of "abc") await knowledge.addFact(id, "Otters and more otters.", { tenant: "other" });
  expect(await texts(knowledge, "otters", { tenant: "other" })).toHaveLength(3);
  expect(await knowledge.search("otters in rivers")).toEqual(before);
});

test("a search that an update overtakes finds the new version, and only that", async () => {
  const store = createMemoryKnowledgeStore();
  let overtake = async () => {};
  const chunks = (...call) => overtake().then(() => store.chunks(...call));
  const knowledge = new KnowledgeBase({}, { store: { ...store, chunks } });
  await knowledge.addFact("a", "Refunds take 14 days.");
  overtake = () => knowledge.addFact("a", "Refunds take 30 days.");
  expect(await texts(knowledge, "refunds")).toEqual(["Refunds take 30 days."]);
});

test("feedback finds a chunk that shares no word with the query, and ranks it after those that do", async () => {
  const knowledge = new KnowledgeBase();
  await knowledge.addFact("both", "The otter builds a holt on the riverbank.");
  await knowledge.addFact("other words", "A holt is a den dug into a riverbank.");
  await knowledge.addFact("unrelated", "Invoices are due monthly.");
  expect((await knowledge.search("otter")).results.map(({ doc_id }) => doc_id)).toEqual([
    "both",
    "other words",
  ]);
});

test("in a search, a long document makes way for others; a scorer gets its best chunks", async () => {
  const knowledge = new KnowledgeBase();
  const page = (number) => `Section ${number} is on otters. ${"Otters swim, and otters dive. ".repeat(35)}`;
  await knowledge.addFact("long", [1, 2, 3].map(page).join("\n\n"));
  await knowledge.addFact("short", "Some otters swim in the sea, far from any harbour.");
  const ids = (passages) => passages.map(({ doc_id }) => doc_id);
  expect(ids((await knowledge.search("otters dive", { topK: 2 })).results)).toEqual(["long", "short"]);
  expect(ids((await knowledge.retrieve("otters dive", { tenant: "default", topK: 2 })).passages)).toEqual([
    "long",
    "long",
  ]);
});

test("timers run while an index loads", async () => {
  let ticks = 0;
  using _clock = spyOn(performance, "now").mockImplementation(() => ticks++);
  const knowledge = new KnowledgeBase();
  for (let id = 0; id < 600; id++) await knowledge.addFact(`${id}`, `Locker ${id} is blue.`);
  let hasRun = false;
  setTimeout(() => {
    hasRun = true;
  });
  expect(await texts(knowledge, "locker 599", { topK: 1 })).toEqual(["Locker 599 is blue."]);
  expect(hasRun).toBe(true);
});
