// A convolution as three tiled products whose windows are never written out. A "place" is one pixel of one
// step of one sample, and a "tap" is one pixel of the window.
import type { Step, Synapses } from "../../backend/device.ts";
import { type Shape, unitsOf, type Window } from "../../network/shape.ts";
import { accumulate } from "../kernels/row-sums.ts";
import { tiledProduct, weightGradient } from "../kernels/tiled-product.ts";
import type { Region } from "../runtime/gpu.ts";
import { type Count, fixed, type Kernel, type Kernels, perSample, sequence } from "../runtime/kernel.ts";
import { Events, type Spikes } from "./events.ts";

export function convolution(kernels: Kernels, synapses: Synapses<Region, Spikes>, window: Window): Step {
  const { input, weights, bias, output, outputShape: to } = synapses;
  const { spikes, shape: from } = input;
  const { image, paint } =
    spikes instanceof Events ? painted(kernels, spikes, unitsOf(from)) : { image: spikes, paint: undefined };
  const taps = window.width * window.height;
  const places = (shape: Shape): Count => perSample(kernels.extent.steps * shape.width * shape.height);

  /** The input under one row of weights at one place of the output. Unsigned, -1 is out of range too. */
  const under = (place: string, weightRow: string): string => `
    let tap = ${weightRow} / ${from.depth}u;
    let x = ${place} % ${to.width}u * ${window.stride}u + tap % ${window.width}u - ${window.padX}u;
    let y = ${place} / ${to.width}u % ${to.height}u * ${window.stride}u + tap / ${window.width}u - ${window.padY}u;
    if (x >= ${from.width}u || y >= ${from.height}u) { return 0.0; }
    let pixel = (${place} / ${to.width * to.height}u * ${from.height}u + y) * ${from.width}u + x;
    return input[pixel * ${from.depth}u + ${weightRow} % ${from.depth}u];`;

  return {
    forward: sequence(
      paint,
      tiledProduct(kernels, {
        name: "convolution",
        reads: { input: ["f32", image], weights: ["vec4f", weights.values], bias: ["vec4f", bias.values] },
        rows: places(to),
        inner: fixed(taps * from.depth),
        columns: to.depth,
        left: under("row", "k"),
        right: `return weights[k * ${to.depth / 4}u + column];`,
        start: "bias[column]",
        output: output.values,
      }),
    ),
    backward: sequence(
      weightGradient(kernels, {
        name: "convolution weights' gradient",
        input: image,
        fed: under("k", "row"),
        outputGradient: output.gradient,
        activityRows: places(to),
        columns: to.depth,
        into: weights.gradient,
      }),
      accumulate(kernels, { matrix: output.gradient, rows: places(to), into: bias.gradient }),
      input.gradient &&
        tiledProduct(kernels, {
          name: "convolution input's gradient",
          reads: { incoming: ["f32", output.gradient], weights: ["f32", weights.values] },
          rows: places(from),
          inner: fixed(taps * to.depth),
          columns: from.depth,
          left: `
            let tap = k / ${to.depth}u;
            let corner = vec2u(row % ${from.width}u, row / ${from.width}u % ${from.height}u)
              + vec2u(${window.padX}, ${window.padY}) - vec2u(tap % ${window.width}u, tap / ${window.width}u);
            let at = corner / ${window.stride}u;
            if (any(at * ${window.stride}u != corner) || any(at >= vec2u(${to.width}, ${to.height}))) { return 0.0; }
            let pixel = (row / ${from.width * from.height}u * ${to.height}u + at.y) * ${to.width}u + at.x;
            return incoming[pixel * ${to.depth}u + k % ${to.depth}u];`,
          right: `
            let at = (k / ${to.depth}u * ${from.depth}u + column * 4u + vec4u(0, 1, 2, 3)) * ${to.depth}u + k % ${to.depth}u;
            return vec4f(weights[at.x], weights[at.y], weights[at.z], weights[at.w]);`,
          output: input.gradient,
        }),
    ),
  };
}

/** Events as an image of counts, which is drawn on the device: only the events cross the bus. */
function painted(kernels: Kernels, events: Events, units: number): { image: Region; paint: Kernel } {
  const image = kernels.activity(units);
  const cells = perSample(kernels.extent.steps * units);
  const writes = { image: ["u32", image] } as const;
  const paint = sequence(
    kernels.each(cells, { name: "clear image", writes, body: "image[index] = 0u;" }),
    events.bind(() =>
      events.each(
        "draw events",
        { image: ["atomic<u32>", image] },
        `atomicAdd(&image[row * ${units}u + unit], 1u);`,
      ),
    ),
    kernels.each(cells, {
      name: "counts to floats",
      writes,
      body: "image[index] = bitcast<u32>(f32(image[index]));",
    }),
  );
  return { image, paint };
}
