import { expect, test } from "bun:test";
import { MemoryRetriever } from "./memory-retriever.ts";

const search = (retriever, query, tenant = "default") => retriever.retrieve(query, { tenant, topK: 2 });

test("the rarer term ranks first, and confidence follows the overlap", async () => {
  const retriever = new MemoryRetriever();
  retriever.addFact("refunds", "Refunds are paid within 14 days.");
  retriever.addFact("shipping", "Shipping takes three days.");
  retriever.addFact("support", "Support answers in two days.");
  const found = await search(retriever, "How many days until a refund?");
  expect(found.passages.map(({ doc_id }) => doc_id)).toEqual(["refunds", expect.any(String)]);
  expect((await search(retriever, "volcano lava eruption days")).confidence).toBe(0.25);
});

test("a replaced or deleted fact is not found", async () => {
  const retriever = new MemoryRetriever();
  retriever.addFact("a", "Otters swim.");
  retriever.addFact("a", "Herons wade.");
  expect(await search(retriever, "otters")).toEqual({ passages: [], confidence: 0 });
  expect([retriever.deleteFact("a"), retriever.deleteFact("a")]).toEqual([true, false]);
  expect(await retriever.isEmpty("default")).toBe(true);
});

test("another tenant's facts change neither results nor scores", async () => {
  const retriever = new MemoryRetriever();
  retriever.addFact("a", "Otters swim.", { tenant: "one" });
  const before = await search(retriever, "otters", "one");
  retriever.addFact("a", "Otters and more otters.", { tenant: "two" });
  expect(await search(retriever, "otters", "one")).toEqual(before);
});
