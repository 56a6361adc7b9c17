import { expect, test } from "bun:test";
import { webgpuBackend } from "./backend.ts";

const gpuWith = (info) => ({ requestAdapter: async () => info && { info } });

test.each([
  [{ vendor: "nvidia", device: "nvidia-l4", description: "NVIDIA: 570.86" }, "nvidia-l4", false],
  [{ vendor: "apple", architecture: "metal-3" }, "apple metal-3", false],
  [{ vendor: "google", architecture: "swiftshader" }, "google swiftshader", true],
  [{ vendor: "mesa", device: "llvmpipe-llvm", description: "llvmpipe: Mesa 26" }, "llvmpipe: Mesa 26", true],
  [
    { vendor: "microsoft", device: "microsoft-basic-render-driver" },
    "microsoft microsoft-basic-render-driver",
    true,
  ],
  [{ isFallbackAdapter: true }, "an unnamed adapter", true],
])("describes the adapter %j", async (info, name, software) => {
  expect((await webgpuBackend({ gpu: gpuWith(info) })).adapter).toEqual({ name, software });
});

test("says what to do where there is no adapter", async () => {
  await expect(webgpuBackend({ gpu: gpuWith(null) })).rejects.toMatchObject({
    code: "no_gpu",
    message: expect.stringContaining("simd"),
  });
});
