import { expect, test } from "bun:test";
import { GroundTruthStore } from "./ground-truth-store.ts";
import { createMemoryStore } from "./key-value-store.ts";

test("keys match in any letter case", async () => {
  const facts = new GroundTruthStore();
  await facts.add("Refund Window", "14 days");
  await facts.add("shipping time", "3 days");
  expect(await facts.get("REFUND WINDOW")).toBe("14 days");
  expect(await facts.retrieve("How long is the REFUND window?", { tenant: "default", topK: 3 })).toEqual({
    passages: [{ doc_id: "Refund Window", text: "Refund Window: 14 days", score: 1 }],
    confidence: 1,
  });
  expect(await facts.delete("refund window")).toBe(true);
});

test("a tenant whose name begins another's keys sees none of them", async () => {
  const facts = new GroundTruthStore();
  await facts.add("plan", "gold", { tenant: "acme:eu" });
  expect(await facts.get("eu:plan", { tenant: "acme" })).toBeUndefined();
  expect(await facts.isEmpty("acme")).toBe(true);
  expect(await facts.isEmpty("acme:eu")).toBe(false);
});

test("a fact lasts for its TTL", async () => {
  let now = 0;
  const facts = new GroundTruthStore({ store: createMemoryStore(() => now), ttlSeconds: 60 });
  await facts.add("price", "$4");
  await facts.add("colour", "green", { ttlSeconds: Number.POSITIVE_INFINITY });
  now = 60_000;
  expect([await facts.get("price"), await facts.get("colour")]).toEqual([undefined, "green"]);
});

test("a fact that could never be found is refused", async () => {
  await expect(new GroundTruthStore().add("?", "value")).rejects.toThrow(/needs a key/);
  await expect(new GroundTruthStore().add("price", "$4", { ttlSeconds: 0 })).rejects.toThrow(/above 0/);
});
