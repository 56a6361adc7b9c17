import type { Signal, SpikingStep } from "../backend/device.ts";
import { pooledShape, poolingMap, unitsOf } from "../network/shape.ts";
import {
  type Address,
  allocateLists,
  entriesOf,
  growingScratch,
  type Machine,
  type SpikeLists,
  WORD,
} from "./machine.ts";

type Hidden = Required<Signal<Address, SpikeLists>>;

export function pool(
  machine: Machine,
  input: Hidden,
  size: number,
  outputGradient: Address,
): SpikingStep<SpikeLists> {
  const { kernels, extent } = machine;
  const inputs = unitsOf(input.shape);
  const outputs = unitsOf(pooledShape(input.shape, size));
  const map = machine.allocate(inputs);
  machine.words(map, inputs).set(poolingMap(input.shape, size));
  const scratch = growingScratch(machine);
  const spikes = { offsets: input.spikes.offsets, units: 0, scale: 1 };
  return {
    spikes,
    forward({ samples }) {
      const entries = entriesOf(machine, input.spikes, samples * extent.steps);
      spikes.units = scratch(entries);
      spikes.scale = input.spikes.scale;
      kernels.poolSpikes(spikes.units, input.spikes.units, entries, map);
    },
    backward: ({ samples }) =>
      kernels.unpool(
        input.gradient,
        inputs * WORD,
        outputGradient,
        outputs * WORD,
        samples * extent.steps,
        map,
      ),
  };
}

export function dropout(machine: Machine, input: Hidden, mask: Address): SpikingStep<SpikeLists> {
  const { kernels } = machine;
  const { steps } = machine.extent;
  const width = unitsOf(input.shape) * WORD;
  const spikes = allocateLists(machine, unitsOf(input.shape));
  return {
    spikes,
    forward({ samples }) {
      const { offsets, units } = input.spikes;
      spikes.scale = kernels.dropSpikes(
        spikes.offsets,
        spikes.units,
        offsets,
        units,
        samples,
        steps,
        mask,
        width,
      );
    },
    backward: ({ samples }) => kernels.maskRows(input.gradient, samples, steps, mask, width),
  };
}
