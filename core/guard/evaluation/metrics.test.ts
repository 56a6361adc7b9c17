import { expect, test } from "bun:test";
import fc from "fast-check";
import { auroc, calibrationError, computeMetrics, meanMetrics } from "./metrics.ts";

const row = (supported, coherence) => ({ supported, coherence, approved: coherence >= 0.5 });

test("AUROC equals a count over all pairs, ties included", () => {
  const rows = fc.array(fc.tuple(fc.boolean(), fc.nat(4)).map(([label, score]) => row(label, score / 4)));
  fc.assert(
    fc.property(rows, (sample) => {
      const wins = sample
        .filter((good) => good.supported)
        .flatMap((good) =>
          sample
            .filter((bad) => !bad.supported)
            .map((bad) => (Math.sign(good.coherence - bad.coherence) + 1) / 2),
        );
      expect(auroc(sample)).toBe(wins.length ? wins.reduce((a, b) => a + b) / wins.length : null);
    }),
  );
});

test("a false positive is a supported answer that was rejected", () => {
  const supported = [0.9, 0.8, 0.7, 0.2].map((score) => row(true, score));
  const metrics = computeMetrics([...supported, row(false, 0.1), row(false, 0.6)]);
  expect(metrics).toMatchObject({
    false_positive_rate: 0.25,
    miss_rate: 0.5,
    balanced_accuracy: 0.625,
    f1: 0.5,
  });
});

test("calibration error is the gap between predicted and observed support", () => {
  expect(calibrationError([true, true, true, false].map((label) => row(label, 0.75)))).toBe(0);
  expect(calibrationError([row(true, 1), row(false, 1)])).toBe(0.5);
});

test("a set with one class has no AUROC, and the mean leaves it out", () => {
  const oneClass = computeMetrics([row(true, 0.2)]);
  expect(oneClass).toMatchObject({ auroc: null, balanced_accuracy: null, false_positive_rate: 1 });
  const mean = meanMetrics([oneClass, computeMetrics([row(true, 0.9), row(false, 0.1)])]);
  expect(mean).toMatchObject({ auroc: 1, false_positive_rate: 0.5 });
});
