import type { GuardRuntime } from "../../core/guard/scoring/engine.ts";
import { tierOf } from "./model-tier.ts";
import { readCalibration, readProfile } from "./settings-files.ts";

/** Node and Bun. The model code is imported on first use, so that `lite` never loads a tensor library. */
export const NODE_RUNTIME: GuardRuntime = {
  defaultTier: "full",
  env: process.env,
  readProfile,
  readCalibration,
  tierOf,
  loadEngine: async (config, onProgress) => (await import("./load-engine.ts")).loadEngine(config, onProgress),
};
