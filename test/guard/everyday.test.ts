import { describe, expect, test } from "bun:test";
import { CoherenceScorer } from "../../core/guard/scoring/coherence-scorer.ts";
import { NODE_RUNTIME } from "../../worker/guard/runtime.ts";
import { EVERYDAY_CASES } from "./everyday-cases.ts";

const PADDING = Array.from(
  { length: 300 },
  (_, at) => `Sample ${at} of the alloy cracked under load in the wind tunnel.`,
).join(" ");

describe.each(["lite", "edge", "full"])("%s", (tier) => {
  const scorer = new CoherenceScorer({ tier }, NODE_RUNTIME);
  const cases = EVERYDAY_CASES.filter(({ needsModel }) => tier !== "lite" || !needsModel);

  async function misjudged(change = (source) => source) {
    const wrong = [];
    for (const { source, response, prompt, supported } of cases) {
      const { approved, calibrated } = await scorer.review({ source: change(source), response, prompt });
      expect(calibrated).toBe(true);
      if (approved !== supported) wrong.push(response);
    }
    return wrong;
  }

  test("judges everyday cases", async () => {
    expect(await misjudged()).toEqual([]);
  }, 900_000);

  test("judges them alike between unrelated text", async () => {
    expect(await misjudged((source) => `${PADDING}\n\n${source}\n\n${PADDING}`)).toEqual([]);
  });

  test("the one claim of a short answer has the answer's probability", async () => {
    const result = await scorer.review({ source: "The sky is blue.", response: "The sky is green." });
    expect(result.evidence.per_claim_divergences[0]).toBeCloseTo(result.h_factual, 3);
  });
});
