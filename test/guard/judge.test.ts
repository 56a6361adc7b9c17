import { afterAll, beforeEach, expect, test } from "bun:test";
import { CoherenceScorer, score } from "../../apps/sdk/guard.ts";
import { SOURCE, TRUE, WRONG_NUMBER } from "./texts.ts";

let calls = [];
let replies = [];
const provider = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    const { url, headers } = request;
    calls.push({ at: performance.now(), url, key: headers.get("authorization"), body: await request.text() });
    return replies.shift();
  },
});
afterAll(() => provider.stop(true));
beforeEach(() => {
  [calls, replies] = [[], []];
});

const says = (content) => Response.json({ choices: [{ message: { role: "assistant", content } }] });
const verdict = (supported, confidence) =>
  says(`\`\`\`json\n${JSON.stringify({ supported, confidence })}\n\`\`\``);
const judged = (settings?) =>
  new CoherenceScorer({
    llm_judge_url: `${provider.url}v1`,
    llm_judge_model: "judge",
    llm_judge_api_key: "key",
    llm_judge_margin: 1,
    ...settings,
  });
const REQUEST = { source: SOURCE, response: WRONG_NUMBER };

test.each([0, 0.4, 1])("a confidence of %d scales the judge's weight", async (confidence) => {
  replies = [verdict(true, confidence)];
  const { h_factual, evidence } = await judged().review(REQUEST);
  expect(h_factual).toBeCloseTo((1 - 0.5 * confidence) * (await score(REQUEST)).h_factual, 12);
  expect(evidence.judge).toEqual({ supported: true, confidence, weight: 0.5 * confidence });
  expect(calls).toMatchObject([{ url: `${provider.url}v1/chat/completions`, key: "Bearer key" }]);
});

test("a clear case is not sent", async () => {
  await judged({ llm_judge_margin: 0.01 }).review({ source: SOURCE, response: TRUE });
  expect(calls).toEqual([]);
});

test("a verdict is cached, for its tenant", async () => {
  replies = [verdict(false, 1), verdict(false, 1)];
  const scorer = judged({ cache_size: 0 });
  for (const tenant of ["one", "one", "two"]) await scorer.review(REQUEST, { tenant });
  expect(calls).toHaveLength(2);
});

test("retries back off", async () => {
  replies = [new Response(null, { status: 429 }), new Response(null, { status: 503 }), verdict(false, 1)];
  expect((await judged().review(REQUEST)).evidence.judge.supported).toBe(false);
  expect(calls[1].at - calls[0].at).toBeGreaterThan(240);
  expect(calls[2].at - calls[1].at).toBeGreaterThan(490);
});

test.each([
  [() => new Response(null, { status: 401 }), /status 401/],
  [() => says("Looks fine to me."), /not a verdict/],
  [() => verdict(true, 95), /not a verdict/],
  [() => new Response("<html>"), /not a chat completion/],
])("a failure leaves the local result, says so, and is not cached %#", async (reply, note) => {
  replies = [reply(), verdict(true, 1)];
  const scorer = judged();
  expect(await scorer.review(REQUEST)).toEqual({
    ...(await score(REQUEST)),
    notes: [expect.stringMatching(note)],
  });
  expect((await scorer.review(REQUEST)).evidence.judge).toBeDefined();
});

test("in privacy mode no personal data reaches the judge", async () => {
  replies = [verdict(true, 1), verdict(true, 1)];
  const request = {
    prompt: "I am ann@example.com. Who runs it?",
    source: "Bo runs the desk, at bo@example.com.",
    response: "Cy runs the desk, at cy@example.com.",
  };
  await judged().review(request);
  await judged({ privacy_mode: true }).review(request);
  expect(calls.map(({ body }) => body.match(/@example/g)?.length ?? 0)).toEqual([3, 0]);
});
