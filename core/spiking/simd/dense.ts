import type { Step, Synapses } from "../backend/device.ts";
import { unitsOf } from "../network/shape.ts";
import { type Address, entriesOf, growingScratch, type Machine, type SpikeLists, WORD } from "./machine.ts";

/** Room for the transpose of a matrix, as `packTransposed` lays it out. */
export function allocatePacked(machine: Machine, rows: number, columns: number): Address {
  return machine.allocate(Math.ceil(rows / 8) * 8 * columns);
}

export function dense(machine: Machine, synapses: Synapses<Address, SpikeLists>): Step {
  const { kernels, extent } = machine;
  const { input, weights, bias, output } = synapses;
  const { spikes } = input;
  const inputs = unitsOf(input.shape);
  const outputs = unitsOf(synapses.outputShape);
  const width = outputs * WORD;
  const packed = input.gradient && allocatePacked(machine, inputs, outputs);
  const byUnit = machine.allocate(inputs + 2);
  const rowLists = growingScratch(machine);
  return {
    forward({ samples }) {
      const rows = samples * extent.steps;
      kernels.gather(
        output.values,
        bias.values,
        rows,
        spikes.offsets,
        spikes.units,
        weights.values,
        width,
        spikes.scale,
      );
    },
    backward({ samples, isFirst }) {
      const rows = samples * extent.steps;
      if ((globalThis as any).INV?.(inputs, outputs)) {
        const lists = rowLists(entriesOf(machine, spikes, rows));
        kernels.invert(byUnit, lists, inputs, rows, spikes.offsets, spikes.units);
        kernels.gather(weights.gradient, 0, inputs, byUnit, lists, output.gradient, width, spikes.scale);
      } else
        kernels.scatter(
          output.gradient,
          rows,
          spikes.offsets,
          spikes.units,
          weights.gradient,
          width,
          spikes.scale,
        );
      kernels.addColumnSums(bias.gradient, output.gradient, rows, width);
      if (!input.gradient || !packed) return;
      if (isFirst) kernels.packTransposed(packed, weights.values, inputs, width);
      kernels.multiply(
        input.gradient,
        inputs * WORD,
        output.gradient,
        width,
        packed,
        rows,
        width,
        inputs * WORD,
        false,
      );
    },
  };
}
