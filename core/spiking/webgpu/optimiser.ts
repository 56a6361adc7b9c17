import type { Optimiser, Pass } from "../backend/device.ts";
import type { AdamStep } from "../backend/model.ts";
import { accumulate } from "./kernels/row-sums.ts";
import type { Region } from "./runtime/gpu.ts";
import { fixed, type Kernels, sequence } from "./runtime/kernel.ts";

/** The optimiser works on parameters alone, and reads nothing of a pass. */
const NO_PASS: Pass = { samples: 0, logitsRow: 0, share: 0, isFirst: false };

/** AdamW with clipping. The gradient's norm is found and used on the device, so nothing is read back. */
export function optimiser(kernels: Kernels, slots: Optimiser<Region>): (step: AdamStep) => void {
  const { gpu } = kernels;
  const vectors = fixed(slots.size / 4);
  const squares = gpu.allocate(4);
  const settings = gpu.allocate(8);
  const isClamped = slots.clamped.map(({ offset, length }) => `(index - ${offset / 4}u < ${length / 4}u)`);

  const step = sequence(
    accumulate(kernels, { matrix: slots.gradients, rows: vectors, into: squares, squared: true }),
    kernels.each(vectors, {
      name: "adam",
      reads: { squares: ["vec4f", squares], settings: ["Settings", settings] },
      writes: {
        weights: ["vec4f", slots.weights],
        gradients: ["vec4f", slots.gradients],
        firstMoments: ["vec4f", slots.firstMoments],
        secondMoments: ["vec4f", slots.secondMoments],
        totals: ["f32", slots.totals],
      },
      declarations:
        "struct Settings { keep: vec2f, take: vec2f, rate: f32, epsilon: f32, shrink: f32, maxNorm: f32 }",
      body: `
        let adam = settings[0];
        let norm = sqrt(dot(squares[0], vec4f(1.0)));
        if (index == 0u) { totals[${slots.slot}] += norm; }
        var g = gradients[index];
        if (adam.maxNorm > 0.0 && norm > adam.maxNorm) { g *= adam.maxNorm / norm; }
        let m = adam.keep.x * firstMoments[index] + adam.take.x * g;
        let v = adam.keep.y * secondMoments[index] + adam.take.y * g * g;
        var weight = adam.shrink * weights[index] - adam.rate * m / (sqrt(v) + adam.epsilon);
        if (${isClamped.join(" || ") || "false"}) { weight = saturate(weight); }
        weights[index] = weight;
        gradients[index] = vec4f();
        firstMoments[index] = m;
        secondMoments[index] = v;`,
    }),
  );

  return ({ rate, beta1, beta2, epsilon, shrink, maxNorm }) => {
    gpu.write(settings, Float32Array.of(beta1, beta2, 1 - beta1, 1 - beta2, rate, epsilon, shrink, maxNorm));
    gpu.write(squares, new Float32Array(4));
    step(NO_PASS);
    gpu.submit();
  };
}
