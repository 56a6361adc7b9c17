import type { SpikingStep, Tracked } from "../../backend/device.ts";
import type { Region } from "../runtime/gpu.ts";
import { type Kernels, perSample } from "../runtime/kernel.ts";

export function dropout(
  kernels: Kernels,
  input: Tracked<Region>,
  units: number,
  mask: Region,
): SpikingStep<Region> {
  const spikes = kernels.activity(units);
  const vectors = units / 4;
  const count = perSample(kernels.extent.steps * vectors);
  const factor = `mask[index / (STEPS * ${vectors}u) * ${vectors}u + index % ${vectors}u]`;
  return {
    spikes,
    forward: kernels.each(count, {
      name: "dropout",
      reads: { input: ["vec4f", input.values], mask: ["vec4f", mask] },
      writes: { output: ["vec4f", spikes] },
      body: `output[index] = input[index] * ${factor};`,
    }),
    backward: kernels.each(count, {
      name: "dropout back",
      reads: { mask: ["vec4f", mask] },
      writes: { gradient: ["vec4f", input.gradient] },
      body: `gradient[index] *= ${factor};`,
    }),
  };
}
