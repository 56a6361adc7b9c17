// The policy layer on the edge tier's real model.
import { beforeAll, expect, test } from "bun:test";
import {
  CoherenceScorer,
  clearModelCache,
  createNli,
  MemoryRetriever,
  ReviewQueue,
  registerBackend,
  score,
} from "../../apps/sdk/guard.node.ts";
import { DEFAULT_MODELS } from "../../core/models/default-models.ts";
import { createEdgeApp } from "../../edge/app.ts";
import { tercet } from "../support/cli.ts";
import { SOURCE, WRONG_NUMBER } from "./texts.ts";

const PARAPHRASE = "The trip from the airport to the old town takes 24 minutes.";
const REQUESTS = [PARAPHRASE, WRONG_NUMBER, "Children pay half the fare."].map((response) => ({
  source: SOURCE,
  response,
}));

let calls = 0;
let failOn: string | undefined;
registerBackend("watched", {
  create(classifier) {
    const nli = createNli(classifier);
    const infer = async (pairs, signal) => {
      calls++;
      if (pairs.some(({ hypothesis }) => hypothesis === failOn))
        throw new Error("A failure planted by the test.");
      return nli.infer(pairs, signal);
    };
    return { ...nli, infer };
  },
});
const edge = (settings?) =>
  new CoherenceScorer({ tier: "edge", scorer_backend: "watched", cache_size: 0, ...settings });

async function callsOf(work) {
  calls = 0;
  return [await work(), calls];
}

beforeAll(() => edge().load(), 600_000);

test("a result names its model, and counts its tokens and their cost", async () => {
  const result = await score(REQUESTS[0], { tier: "edge", cost_per_million_tokens_usd: 1e6 });
  expect(result).toMatchObject({ approved: true, tier: "edge", model: DEFAULT_MODELS.edge.name });
  expect(result.evidence.token_count).toBeGreaterThan(20);
  expect(result.evidence.estimated_cost_usd).toBe(result.evidence.token_count);
});

test("the runtime that is asked for is used and named, or refused", async () => {
  expect(await score(REQUESTS[1], { tier: "edge", runtime: "wasm" })).toMatchObject({
    approved: false,
    runtime: "wasm",
  });
  await expect(edge({ runtime: "abacus" }).load()).rejects.toMatchObject({ code: "unknown_runtime" });
});

test("a batch and the queue equal single reviews, in fewer calls of the model", async () => {
  const [singles, singleCalls] = await callsOf(() =>
    Promise.all(REQUESTS.map((request) => edge().review(request))),
  );
  const [batch, batchCalls] = await callsOf(() => edge().reviewBatch(REQUESTS));
  const queue = new ReviewQueue(edge());
  const [queued, queueCalls] = await callsOf(() =>
    Promise.all(REQUESTS.map((request) => queue.review(request))),
  );
  expect(batch.results).toEqual(singles.map((result, index) => ({ index, ...result })));
  expect(queued).toEqual(singles);
  expect(Math.max(batchCalls, queueCalls)).toBeLessThanOrEqual(2);
  expect(batchCalls).toBeLessThan(singleCalls);
});

test("summaries share the backward pass too, and one that fails in it fails alone", async () => {
  const scorer = edge({ profile: "summarization" });
  const singles = await Promise.all(REQUESTS.map((request) => scorer.review(request)));
  const [batch, batchCalls] = await callsOf(() => scorer.reviewBatch(REQUESTS));
  expect(batch.results).toEqual(singles.map((result, index) => ({ index, ...result })));
  expect(batchCalls).toBe(3);

  failOn = singles[0].evidence.attributions[0].source_sentence;
  const { results, errors } = await scorer.reviewBatch(REQUESTS).finally(() => (failOn = undefined));
  expect([results, errors]).toMatchObject([batch.results.slice(1), [{ index: 0 }]]);
});

test("an answer that fails the model does not fail its neighbours", async () => {
  failOn = WRONG_NUMBER;
  const settled = await Promise.allSettled(
    edge().examine(REQUESTS.map((request) => ({ request, context: {} }))),
  );
  failOn = undefined;
  expect(settled.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
});

test("a summary is read both ways, and the lesser divergence counts", async () => {
  const response = `${PARAPHRASE} ${WRONG_NUMBER}`;
  const { evidence, h_factual } = await edge({ profile: "summarization" }).review({
    prompt: SOURCE,
    response,
  });
  const { forward, backward, base } = evidence.bidirectional;
  expect(backward).toBeGreaterThan(0.2);
  expect(base).toBeCloseTo((Math.min(forward, backward) - 0.2) / 0.8, 9);
  expect(h_factual).toBeCloseTo(0.4 * (1 - evidence.claim_coverage) + 0.6 * base, 9);
});

test("a score is rescaled only with neither a source nor a knowledge base", async () => {
  const request = { prompt: SOURCE, response: PARAPHRASE };
  const { coherence, h_factual } = await edge().review(request);
  expect(coherence).toBeCloseTo(Math.min(1, (1 - h_factual - 0.25) / 0.3), 9);
  const retriever = new MemoryRetriever();
  retriever.addFact("line", SOURCE);
  for (const result of [
    await edge().review(REQUESTS[0]),
    await edge({ retriever, mode: "general" }).review(request),
  ]) {
    expect(result.coherence).toBe(1 - result.h_factual);
  }
});

test("a scorer outlives clearModelCache, even in the middle of a review", async () => {
  const scorer = edge();
  const before = await scorer.review(REQUESTS[0]);
  const [during] = await Promise.all([scorer.review(REQUESTS[0]), Bun.sleep(5).then(clearModelCache)]);
  expect([during, await scorer.review(REQUESTS[0])]).toEqual([before, before]);
});

test("the app is not ready until its model is loaded", async () => {
  const scorer = edge();
  const app = createEdgeApp({ scorer });
  expect([(await app.request("/v1/ready")).status, (await app.request("/v1/health")).status]).toEqual([
    503, 200,
  ]);
  await scorer.load();
  expect(await (await app.request("/v1/ready")).json()).toEqual({
    ready: true,
    runtime: expect.any(String),
    tier: "edge",
    model: DEFAULT_MODELS.edge.name,
  });
});

test("the demo passes the true answer and catches the false one", async () => {
  const { stdout, code } = await tercet(["demo"]);
  expect(stdout).toMatch(/✓ Approved[\s\S]+⟦Children pay half the fare\.⟧[\s\S]+✗ Rejected[\s\S]+Try next/);
  expect(code).toBe(0);
});
