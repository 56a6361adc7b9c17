import { expect, test } from "bun:test";
import fc from "fast-check";
import { resolveConfig } from "../config/resolve-config.ts";
import { tuneThresholds } from "./tune.ts";

const CONFIG = resolveConfig({ tier: "lite" });
const row = (supported, coherence, outcome = "supported") => ({
  supported,
  coherence,
  outcome,
  approved: false,
  weakestClaim: 1 - coherence,
});

test("the false-positive rate never passes its target, ties included", () => {
  const rows = fc.array(fc.tuple(fc.boolean(), fc.nat(10)).map(([label, score]) => row(label, score / 10)));
  fc.assert(
    fc.property(rows, fc.nat(100), (sample, percent) => {
      const { fitted } = tuneThresholds([row(true, 0.5), ...sample], percent / 100, CONFIG);
      expect(fitted.false_positive_rate).toBeLessThanOrEqual(percent / 100);
    }),
  );
});

test("it spends the whole allowance, less what abstentions already take", () => {
  const rows = Array.from({ length: 9 }, (_, at) => row(true, (at + 1) / 10));
  expect(tuneThresholds([...rows, row(true, 1)], 0.2, CONFIG).threshold).toBeCloseTo(0.25);
  expect(tuneThresholds([...rows, row(true, 0.5, "abstained")], 0.2, CONFIG).threshold).toBeCloseTo(0.15);
});

test("the profile holds what the scores depend on, and no secret", () => {
  const judge = {
    llm_judge_url: "http://localhost/v1",
    llm_judge_model: "judge",
    llm_judge_api_key: "secret",
  };
  const { profile } = tuneThresholds(
    [row(true, 0.8)],
    0.1,
    resolveConfig({ tier: "lite", w_logic: 0.5, ...judge }),
  );
  expect(Object.keys(profile.settings)).toEqual([
    "tier",
    "w_logic",
    "w_fact",
    "coherence_threshold",
    "nli_claim_support_threshold",
  ]);
});

test("rows with no supported answer are refused", () => {
  expect(() => tuneThresholds([row(false, 0.2)], 0.1, CONFIG)).toThrow(/label 1/);
});
