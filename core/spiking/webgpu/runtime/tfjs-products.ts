// Dense products are left to tfjs-backend-webgpu, which picks a tiling by shape and by vendor. It works on our
// device and reads our buffers in place. Its kernels are called directly, so that the backend which the host
// chose for its own tensors stays as it is.
import type { NamedAttrMap, NamedTensorMap, TensorInfo } from "@tensorflow/tfjs";
import { loadTfjs } from "../../../models/tfjs.ts";
import type { Gpu, Region } from "./gpu.ts";

const TILE_SIDE = 32;

/** The most rows or columns of a result: tfjs lays its tiles along two dimensions, and cannot fold them. */
export function longestSide(limits: GPUSupportedLimits): number {
  return TILE_SIDE * limits.maxComputeWorkgroupsPerDimension;
}

/** Row-major matrices. tfjs binds whole buffers, so each operand must start its own. */
export interface Product {
  readonly left: Region;
  readonly right: Region;
  readonly bias?: Region;
  readonly output: Region;
  readonly inner: number;
  readonly columns: number;
}

export interface Products {
  /** Queues output = left x right + bias, for the first `rows` rows. */
  multiply(product: Product, rows: number): void;
  dispose(): void;
}

export async function openProducts(gpu: Gpu): Promise<Products> {
  const tf = await loadTfjs();
  const { WebGPUBackend } = await import("@tensorflow/tfjs-backend-webgpu");
  const backend = new WebGPUBackend(gpu.device, gpu.device.adapterInfo);
  const { kernelFunc } = tf.getKernel(tf._FusedMatMul, "webgpu");
  const attrs: NamedAttrMap = { transposeA: false, transposeB: false };
  const share = ({ buffer }: Region, shape: number[]): NamedTensorMap[string] =>
    backend.createTensorFromGPUData({ buffer, zeroCopy: true }, shape, "float32");

  return {
    multiply({ left, right, bias, output, inner, columns }, rows) {
      gpu.submit();
      const inputs: NamedTensorMap = { a: share(left, [rows, inner]), b: share(right, [inner, columns]) };
      if (bias) inputs.bias = share(bias, [columns]);
      const { dataId } = kernelFunc({ inputs, attrs, backend }) as TensorInfo;
      backend.ensureCommandEncoderReady();
      backend.endComputePassEncoder();
      backend.submitQueue();
      const words = rows * columns;
      gpu.copy(
        { buffer: backend.tensorMap.get(dataId).resource as GPUBuffer, offset: 0, words },
        output,
        words,
      );
      // The result's buffer goes back to tfjs's pool. The copy is submitted before the next product can take it.
      backend.disposeData(dataId);
      tf.dispose(inputs);
    },
    dispose: () => backend.dispose(),
  };
}
