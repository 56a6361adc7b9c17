// Every readout's logits are a sum over time of something: spikes, levels, or the softmax of levels. So the
// loss gives each step the same gradient, which then goes back through whatever made the terms.
import type { Loss, Step } from "../../backend/device.ts";
import type { Region } from "../runtime/gpu.ts";
import { type Count, type Kernel, type Kernels, perSample, sequence } from "../runtime/kernel.ts";

export function loss(kernels: Kernels, layer: Loss<Region, Region>, labels: Region): Step {
  const { readout, classes, units, currents, spikes, logits } = layer;
  const { gpu, extent } = kernels;
  const scale = readout.kind === "leaky" && readout.over_time === "mean" ? 1 / extent.steps : 1;
  const errors = gpu.allocate(extent.samples * units);
  const [eachUnit, eachRow] = [perSample(units), perSample(extent.steps)];

  const kernel = (name: string, count: Count, body: string): Kernel =>
    kernels.each(count, {
      name,
      reads: { labels: ["u32", labels] },
      writes: {
        terms: ["f32", spikes ?? currents.values],
        gradient: ["f32", currents.gradient],
        logits: ["f32", logits],
        errors: ["f32", errors],
      },
      declarations: `const CLASSES = ${classes}u; const UNITS = ${units}u; const SCALE: f32 = ${scale};`,
      body,
    });
  /** For the `index` of one unit of one sample: where its step lies in an activity. */
  const at = (step: string): string => `(index / UNITS * STEPS + ${step}) * UNITS + index % UNITS`;
  /** Declares `peak` and `total`, with which softmax(value) = exp(value - peak) / total. */
  const normalise = (array: string): string => `
    var peak = ${array}[first];
    for (var c = 1u; c < CLASSES; c++) { peak = max(peak, ${array}[first + c]); }
    var total = 0.0;
    for (var c = 0u; c < CLASSES; c++) { total += exp(${array}[first + c] - peak); }`;

  const sumOverTime = kernel(
    "logits",
    eachUnit,
    `if (index % UNITS >= CLASSES) { return; }
    var total = 0.0;
    for (var step = 0u; step < STEPS; step++) { total += terms[${at("step")}]; }
    logits[(batch.logitsRow + index / UNITS) * CLASSES + index % UNITS] = SCALE * total;`,
  );
  const crossEntropy = kernel(
    "cross-entropy",
    perSample(1),
    `let first = (batch.logitsRow + index) * CLASSES;
    ${normalise("logits")}
    for (var c = 0u; c < CLASSES; c++) {
      let chance = exp(logits[first + c] - peak) / total;
      errors[index * UNITS + c] = SCALE * batch.share * (chance - f32(c == labels[index]));
    }`,
  );
  const spread = (): Kernel =>
    kernel(
      "spread errors",
      perSample(extent.steps * units),
      "gradient[index] = errors[index / (STEPS * UNITS) * UNITS + index % UNITS];",
    );
  if (readout.kind === "spike_count")
    return { forward: sumOverTime, backward: sequence(crossEntropy, spread()) };

  const decay = Math.exp(-1 / readout.tau);
  /** The integrator is linear, so its gradient is the same filter run backwards. */
  const integrate = (array: string, step: string): Kernel =>
    kernel(
      `integrate ${array}`,
      eachUnit,
      `var level = 0.0;
      for (var step = 0u; step < STEPS; step++) {
        let at = ${at(step)};
        level = f32(${decay}) * level + f32(${1 - decay}) * ${array}[at];
        ${array}[at] = level;
      }`,
    );
  const [levels, levelsBack] = [integrate("terms", "step"), integrate("gradient", "STEPS - 1u - step")];
  if (readout.over_time === "mean") {
    return { forward: sequence(levels, sumOverTime), backward: sequence(crossEntropy, spread(), levelsBack) };
  }

  const softmax = kernel(
    "softmax",
    eachRow,
    `let first = index * UNITS;
    ${normalise("terms")}
    for (var c = 0u; c < CLASSES; c++) { terms[first + c] = exp(terms[first + c] - peak) / total; }`,
  );
  const softmaxBack = kernel(
    "softmax back",
    eachRow,
    `let first = index * UNITS;
    let error = index / STEPS * UNITS;
    var mean = 0.0;
    for (var c = 0u; c < CLASSES; c++) { mean += terms[first + c] * errors[error + c]; }
    for (var c = 0u; c < CLASSES; c++) { gradient[first + c] = terms[first + c] * (errors[error + c] - mean); }`,
  );
  return {
    forward: sequence(levels, softmax, sumOverTime),
    backward: sequence(crossEntropy, softmaxBack, levelsBack),
  };
}
