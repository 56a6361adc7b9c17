import { expect, test } from "bun:test";
import { join } from "node:path";
import { evaluateRun, trainRun } from "../../apps/sdk/spikes.node.ts";
import { scratchFolder } from "../support/cli.ts";
import { needsEventRoot } from "../support/events-data.ts";

const digits = needsEventRoot("nmnist-1100");
const speech = needsEventRoot("hd-spikes");

test.skipIf(!digits)("the default recipe learns real N-MNIST recordings", async () => {
  const out = join(scratchFolder(), "run");
  const { epochs } = await trainRun({ root: digits, out, overrides: { backend: "simd", epochs: 8 } });
  expect(epochs.at(-1).val_accuracy).toBeGreaterThan(0.8);
  expect((await evaluateRun(out, { root: digits, split: "test" })).accuracy).toBeGreaterThan(0.8);
});

test.skipIf(!speech)("the default recipe learns words from speakers that it has not heard", async () => {
  const out = join(scratchFolder(), "run");
  await trainRun({ root: speech, out, overrides: { backend: "simd", epochs: 4 } });
  const { accuracy, protocol } = await evaluateRun(out, { root: speech, split: "test" });
  expect(accuracy).toBeGreaterThan(0.5);
  expect(protocol).toContain("Speaker overlap with training: none of 2 speakers");
});
