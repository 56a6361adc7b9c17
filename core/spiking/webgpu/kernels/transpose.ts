import type { Region } from "../runtime/gpu.ts";
import { fixed, type Kernel, type Kernels, oncePerBatch } from "../runtime/kernel.ts";

/**
 * A transposed copy of a weight matrix with `rows` rows, and the kernel that brings it up to date. With
 * `vec4f` as the element, each run of four floats in a row moves as one.
 */
export function transposed(
  kernels: Kernels,
  matrix: Region,
  rows: number,
  element: "f32" | "vec4f",
): { copy: Region; refresh: Kernel } {
  const copy = kernels.gpu.allocate(matrix.words);
  const elements = element === "f32" ? matrix.words : matrix.words / 4;
  const refresh = kernels.each(fixed(elements), {
    name: "transpose",
    reads: { matrix: [element, matrix] },
    writes: { output: [element, copy] },
    body: `output[index] = matrix[index % ${rows}u * ${elements / rows}u + index / ${rows}u];`,
  });
  return { copy, refresh: oncePerBatch(refresh) };
}
