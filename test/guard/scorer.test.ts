import { describe, expect, test } from "bun:test";
import {
  CoherenceScorer,
  fromProfile,
  GroundTruthStore,
  LiteScorer,
  MemoryRetriever,
  ReviewQueue,
  score,
  VerifiedScorer,
} from "../../apps/sdk/guard.ts";
import { INVENTED, REFUSAL, SOURCE, TRUE, WRONG_NUMBER } from "./texts.ts";

const MIXED = `${TRUE} ${WRONG_NUMBER}`;
const check = (response, options?) => score({ source: SOURCE, response }, options);

describe("a review", () => {
  test("gives each claim as an exact span, beside its source sentence", async () => {
    const result = await check(MIXED);
    expect(result).toMatchObject({ approved: false, outcome: "unsupported", tier: "lite", model: null });
    expect(result.evidence).toMatchObject({
      claims: [TRUE, WRONG_NUMBER],
      claim_coverage: 0.5,
      token_count: 0,
    });
    expect(result.evidence.attributions).toMatchObject([
      { claim_index: 0, start: 0, end: TRUE.length, source_sentence: TRUE, source_index: 2, supported: true },
      {
        claim_index: 1,
        source_sentence: "The Harbour Line opened in March 2019.",
        source_index: 0,
        supported: false,
      },
    ]);
  });

  test("weighs the two divergences, and approves at the threshold exactly", async () => {
    const { coherence, h_logical, h_factual } = await check(MIXED, { w_logic: 0.3 });
    expect(coherence).toBeCloseTo(1 - (0.3 * h_logical + 0.7 * h_factual), 12);
    expect(await check(MIXED, { w_logic: 0.3, coherence_threshold: coherence })).toMatchObject({
      approved: true,
      warning: true,
    });
    expect((await check(MIXED, { w_logic: 0.3, coherence_threshold: coherence + 1e-9 })).approved).toBe(
      false,
    );
  });

  test("leaves the logical divergence out when its weight is negligible", async () => {
    const { coherence, h_factual } = await check(MIXED, { w_logic: 1e-10, w_fact: 1 });
    expect(coherence).toBe(1 - h_factual);
  });

  test("checks only the text from an offset on", async () => {
    const result = await score({
      source: SOURCE,
      response: `${WRONG_NUMBER} ${TRUE}`,
      from: WRONG_NUMBER.length,
    });
    expect(result).toMatchObject({ approved: true, evidence: { claims: [TRUE] } });
  });

  test("approves a refusal, and abstains on another language", async () => {
    expect(await check(REFUSAL)).toMatchObject({ approved: true, outcome: "no_claims" });
    const german = "Die Linie wurde im März eröffnet und sie fährt nicht in der Nacht.";
    expect(await check(german)).toMatchObject({ approved: false, outcome: "abstained", coherence: 0.5 });
    expect(await check(german, { on_abstain: "approve" })).toMatchObject({
      approved: true,
      outcome: "abstained",
      warning: true,
    });
  });

  test("under a high-stakes profile fails on one unsupported claim, whatever the threshold", async () => {
    expect((await check(MIXED, { coherence_threshold: 0 })).approved).toBe(true);
    expect((await check(MIXED, fromProfile("medical", { coherence_threshold: 0 }))).approved).toBe(false);
    expect((await check(TRUE, { profile: "medical" })).approved).toBe(true);
  });

  test("takes a threshold for its input only when asked to", async () => {
    const thresholds = (options) =>
      Promise.all([
        check(TRUE, options),
        score({ source: '{"fare": 4.5}'.padEnd(3000), response: TRUE.repeat(30) }, options),
      ]).then((results) => new Set(results.map(({ threshold }) => threshold)).size);
    expect([await thresholds({}), await thresholds({ adaptive_threshold: true })]).toEqual([1, 2]);
  });

  test.each([
    [{ source: SOURCE, response: " \n" }, "empty_response"],
    [{ source: "", response: TRUE }, "empty_source"],
    [{ source: [], response: TRUE }, "empty_source"],
    [{ sources: [SOURCE], response: TRUE }, "invalid_request"],
    [{ source: SOURCE, response: TRUE, from: 999 }, "invalid_request"],
    [{ source: SOURCE, response: "a".repeat(2 ** 18 + 1) }, "response_too_long"],
    [{ source: ["a".repeat(2 ** 24), "a"], response: TRUE }, "source_too_long"],
  ])("refuses bad input %#", async (request, code) => {
    await expect(score(request)).rejects.toMatchObject({ code });
  });

  test("on a model tier with no model says how to give one", async () => {
    await expect(check(TRUE, { tier: "edge" })).rejects.toMatchObject({ code: "model_required" });
  });
});

describe("modes", () => {
  const retriever = new MemoryRetriever();
  retriever.addFact("fares", TRUE);
  retriever.addFact("history", "The Harbour Line opened in March 2019.");
  const basis = async (request, options) =>
    (await score({ response: TRUE, ...request }, options)).evidence.basis;

  test("auto takes the source, else the knowledge base, else the prompt", async () => {
    expect(await basis({ source: SOURCE, prompt: SOURCE }, { retriever })).toBe("source");
    expect(await basis({ prompt: SOURCE }, { retriever })).toBe("knowledge");
    expect(await basis({ prompt: SOURCE }, { retriever: new MemoryRetriever() })).toBe("prompt");
    expect(await basis({ prompt: SOURCE }, { retriever, profile: "summarization" })).toBe("prompt");
  });

  test("grounded needs a source or a knowledge base", async () => {
    await expect(basis({ prompt: SOURCE }, { mode: "grounded" })).rejects.toMatchObject({
      code: "no_source",
    });
  });

  test("general reads the prompt alone, says so, and abstains without one", async () => {
    const general = { mode: "general", retriever };
    expect(await score({ source: TRUE, prompt: INVENTED, response: TRUE }, general)).toMatchObject({
      outcome: "unsupported",
      notes: [expect.stringMatching(/not read/)],
    });
    expect(await check(TRUE, general)).toMatchObject({ outcome: "abstained", approved: false });
  });

  test("a question in the prompt is no evidence for its own answer", async () => {
    const prompt = "Is the depot in Oslo?";
    expect(await score({ prompt, response: "Yes." })).toMatchObject({ outcome: "abstained" });
    const response = "The depot is in Oslo.";
    expect(await score({ prompt: `${TRUE} ${prompt}`, response })).toMatchObject({ outcome: "unsupported" });
    expect(await score({ prompt: `${response} ${prompt}`, response })).toMatchObject({
      outcome: "supported",
    });
  });

  test("retrieval finds a passage for each claim, and cites it", async () => {
    const { evidence } = await score({ response: MIXED }, { retriever, nli_fact_retrieval_top_k: 1 });
    expect(evidence.attributions).toMatchObject([
      { doc_id: "fares", supported: true },
      { doc_id: "history", supported: false },
    ]);
  });

  test("weak retrieval is neutral, but a refusal still passes", async () => {
    const weak = { response: "Norman Foster designed a glass viaduct near the Lisbon harbour." };
    expect(await score(weak, { retriever })).toMatchObject({
      outcome: "abstained",
      approved: false,
      coherence: 0.5,
    });
    expect((await score(weak, { retriever, retrieval_abstention_threshold: 0.05 })).outcome).toBe(
      "unsupported",
    );
    expect(await score({ response: REFUSAL }, { retriever })).toMatchObject({
      outcome: "no_claims",
      approved: true,
    });
  });
});

describe("the cache", () => {
  const request = { source: SOURCE, response: TRUE };

  test("is scoped by tenant and session", async () => {
    const scorer = new CoherenceScorer();
    await scorer.review(request);
    await scorer.review(request, { tenant: "other" });
    await scorer.review({ ...request, session_id: "other" });
    expect(scorer.cacheStats.hits).toBe(0);
    (await scorer.review(request)).evidence.claims.pop();
    expect((await scorer.review(request)).evidence.claims).toEqual([TRUE]);
    expect(scorer.cacheStats).toEqual({ hits: 2, misses: 3, entries: 3 });
  });

  test("keeps no verdict past a change of the facts", async () => {
    const retriever = new GroundTruthStore();
    const scorer = new CoherenceScorer({ retriever });
    await retriever.add("Single Ticket", TRUE);
    expect((await scorer.review({ response: TRUE })).approved).toBe(true);
    expect((await scorer.review({ response: TRUE }, { tenant: "other" })).outcome).toBe("abstained");
    await retriever.add("single ticket", "A single ticket costs $9.00.");
    expect((await scorer.review({ response: TRUE })).outcome).toBe("unsupported");
  });

  test("keeps nothing in privacy mode", async () => {
    const scorer = new CoherenceScorer({ privacy_mode: true });
    await scorer.review(request);
    expect(scorer.cacheStats.entries).toBe(0);
  });
});

test("a batch equals single reviews, and a bad item fails alone", async () => {
  const good = [TRUE, WRONG_NUMBER, REFUSAL].map((response) => ({ source: SOURCE, response }));
  const { results, errors } = await new CoherenceScorer().reviewBatch([
    { source: "", response: TRUE },
    ...good,
    null,
  ]);
  expect(results).toEqual(
    await Promise.all(good.map(async (item, at) => ({ index: at + 1, ...(await score(item)) }))),
  );
  expect(errors).toMatchObject([
    { index: 0, code: "empty_source" },
    { index: 4, code: "invalid_request" },
  ]);
});

test("a batch that is no list is refused", async () => {
  await expect(new CoherenceScorer().reviewBatch({ response: TRUE } as never)).rejects.toMatchObject({
    code: "invalid_request",
  });
});

test("the queue refuses past its bound, drops what was cancelled, and then serves again", async () => {
  const queue = new ReviewQueue(new CoherenceScorer(), { flushMs: 1, maxPending: 2 });
  const request = { source: SOURCE, response: TRUE };
  const cancel = new AbortController();
  const calls = Promise.allSettled([
    queue.review(request),
    queue.review(request, { signal: cancel.signal }),
    queue.review(request),
  ]);
  cancel.abort();
  expect(await calls).toMatchObject([
    { value: { approved: true } },
    { reason: { name: "AbortError" } },
    { reason: { code: "queue_full" } },
  ]);
  expect(await queue.review(request)).toEqual(await score(request));
});

test("VerifiedScorer tells a contradiction from a fabrication", async () => {
  const response = `${MIXED} ${INVENTED}`;
  const result = await new VerifiedScorer().verify({ source: SOURCE, response });
  expect(result).toMatchObject({
    approved: false,
    supported: 1,
    contradicted: 1,
    fabricated: 1,
    unverifiable: 0,
    coverage: 1 / 3,
  });
  expect(result.claims).toMatchObject([
    { verdict: "supported", numerical_match: true, traceability: 1, nli_divergence: null },
    { verdict: "contradicted", numerical_match: false, negation_flip: false },
    { verdict: "fabricated", entity_match: 0 },
  ]);
  for (const { start, end, claim } of result.claims) expect(response.slice(start, end)).toBe(claim);
});

test("LiteScorer gives the pair", async () => {
  expect(await new LiteScorer().review({ source: SOURCE, response: TRUE })).toEqual([
    true,
    (await check(TRUE)).coherence,
  ]);
});
