// Neurons through time: one dispatch for all steps in each direction, with the state in registers.
// Without recurrence, each neuron of each sample is a lane of its own; see `recurrent-scan.ts` for the rest.
import type { Scan, SpikingStep } from "../../backend/device.ts";
import { weightGradient } from "../kernels/tiled-product.ts";
import { transposed } from "../kernels/transpose.ts";
import type { Region } from "../runtime/gpu.ts";
import {
  type Arrays,
  fixed,
  type Kernel,
  type Kernels,
  perSample,
  sequence,
  tilesOf,
} from "../runtime/kernel.ts";
import { neuronCode } from "./neurons.ts";
import { recurrentScan, type ScanCode } from "./recurrent-scan.ts";

const LANES = 64;

export function scan(kernels: Kernels, layer: Scan<Region>): SpikingStep<Region> {
  const { gpu, extent } = kernels;
  const { units, currents, recurrent, totals, slot } = layer;
  const neuron = neuronCode(kernels, layer);
  const code = recurrent ? recurrentScan(units, gpu.device.limits) : independentScan(units);
  const spikes = kernels.activity(units);
  const count = gpu.allocate(1);

  const create = (
    name: string,
    body: string,
    weights: Region | undefined,
    element: string,
    writes: Arrays,
  ): Kernel =>
    kernels.create({
      name,
      reads: { ...neuron.reads, ...(weights && { recurrent: [element, weights] }) },
      writes: { ...neuron.writes, currents: ["f32", currents.values], ...writes },
      lanes: code.lanes,
      groups: code.groups,
      declarations: `
        const UNITS = ${units}u;
        var<workgroup> groupCount: atomic<u32>;
        ${neuron.wgsl}
        ${code.declarations}`,
      body,
    });

  // Spikes are counted as integers, which have atomics, and join the totals once a pass.
  const counted = `
    var fired = 0u;
    ${code.forward}
    atomicAdd(&groupCount, fired);
    workgroupBarrier();
    if (lane == 0u) { atomicAdd(&count[0], atomicLoad(&groupCount)); }`;
  const back = recurrent && transposed(kernels, recurrent.values, units, "vec4f");

  return {
    spikes,
    forward: sequence(
      create("scan", counted, recurrent?.values, "f32", {
        spikes: ["f32", spikes],
        count: ["atomic<u32>", count],
      }),
      kernels.each(fixed(1), {
        name: "tally spikes",
        writes: { count: ["u32", count], totals: ["f32", totals] },
        body: `totals[${slot}] += f32(count[0]); count[0] = 0u;`,
      }),
    ),
    backward: sequence(
      back?.refresh,
      create("scan back", code.backward, back?.copy, "vec4f", { gradient: ["f32", currents.gradient] }),
      neuron.after,
      recurrent &&
        weightGradient(kernels, {
          name: "recurrent weights' gradient",
          input: spikes,
          fed: `if (k % STEPS == 0u) { return 0.0; } return input[(k - 1u) * ${units}u + row];`,
          outputGradient: currents.gradient,
          activityRows: perSample(extent.steps),
          columns: units,
          into: recurrent.gradient,
        }),
    ),
  };
}

function independentScan(units: number): ScanCode {
  const forOwnNeuron = (body: string): string => `
    let sample = (group * ${LANES}u + lane) / UNITS;
    let unit = (group * ${LANES}u + lane) % UNITS;
    if (sample < batch.samples) {
      var neuron = create(unit);
      ${body}
    }`;
  return {
    lanes: LANES,
    groups: tilesOf(perSample(units), LANES),
    declarations: "",
    forward: forOwnNeuron(`
      for (var step = 0u; step < STEPS; step++) {
        let at = (sample * STEPS + step) * UNITS + unit;
        neuron = advance(neuron, at, currents[at]);
        spikes[at] = neuron.z;
        fired += u32(neuron.z);
      }`),
    backward: forOwnNeuron(`
      for (var left = STEPS; left > 0u; left--) {
        let at = (sample * STEPS + left - 1u) * UNITS + unit;
        neuron = retreat(neuron, at, left == 1u, gradient[at]);
        gradient[at] = neuron.slope;
      }
      finish(neuron, sample, unit);`),
  };
}
