import type { SpikingStep, Tracked } from "../../backend/device.ts";
import { pooledShape, type Shape, unitsOf } from "../../network/shape.ts";
import type { Region } from "../runtime/gpu.ts";
import { type Kernels, perSample } from "../runtime/kernel.ts";

export function pool(
  kernels: Kernels,
  input: Tracked<Region>,
  from: Shape,
  size: number,
  outputGradient: Region,
): SpikingStep<Region> {
  const { steps } = kernels.extent;
  const to = pooledShape(from, size);
  const spikes = kernels.activity(unitsOf(to));
  const vectors = from.depth / 4;
  /** Declares the coordinates of `index`. */
  const locate = ({ width, height }: Shape): string => `
    let channel = index % ${vectors}u;
    let x = index / ${vectors}u % ${width}u;
    let y = index / ${vectors * width}u % ${height}u;
    let row = index / ${vectors * width * height}u;`;
  const indexIn = ({ width, height }: Shape, x: string, y: string): string =>
    `((row * ${height}u + ${y}) * ${width}u + ${x}) * ${vectors}u + channel`;

  return {
    spikes,
    forward: kernels.each(perSample((steps * unitsOf(to)) / 4), {
      name: "pool",
      reads: { input: ["vec4f", input.values] },
      writes: { output: ["vec4f", spikes] },
      body: `
        ${locate(to)}
        var total = vec4f();
        for (var v = y * ${size}u; v < min((y + 1u) * ${size}u, ${from.height}u); v++) {
          for (var u = x * ${size}u; u < min((x + 1u) * ${size}u, ${from.width}u); u++) {
            total += input[${indexIn(from, "u", "v")}];
          }
        }
        output[index] = total;`,
    }),
    backward: kernels.each(perSample((steps * unitsOf(from)) / 4), {
      name: "pool back",
      reads: { incoming: ["vec4f", outputGradient] },
      writes: { gradient: ["vec4f", input.gradient] },
      body: `
        ${locate(from)}
        gradient[index] = incoming[${indexIn(to, `x / ${size}u`, `y / ${size}u`)}];`,
    }),
  };
}
