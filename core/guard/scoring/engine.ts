import type { Calibration } from "../../../schemas/calibration.ts";
import type { GuardConfig } from "../../../schemas/guard/config.ts";
import { TercetError } from "../../common/errors.ts";
import type { Checker, Tier } from "../checking/checker.ts";
import type { Nli } from "../checking/nli.ts";
import type { ConfigSources } from "../config/resolve-config.ts";

/** The settings, once the runtime has settled the tier. */
export type ScorerConfig = Readonly<GuardConfig & { tier: Tier }>;

/** A tier, loaded and ready. */
export interface Engine {
  readonly checker: Checker;
  /** The model behind the checker; null on `lite`. */
  readonly nli: Nli | null;
}

/** What differs between the places that a scorer runs in. */
export interface GuardRuntime extends ConfigSources {
  readonly defaultTier: Tier;
  /** The tier of a model that is named without one. */
  tierOf?(model: string): Tier;
  /** Reads the `calibration` file of the lite tier, which has no load to wait for. */
  readCalibration?(path: string): Calibration;
  /** Finds the tier's model, or the one that the settings name. */
  loadEngine(config: ScorerConfig, onProgress?: OnProgress): Promise<Engine>;
}

/** A download counts bytes, and a build layers. */
export type OnProgress = (progress: {
  model: string;
  stage: "download" | "build";
  done: number;
  total: number;
}) => void;

/** Browsers and Workers: no environment, no files, and no model but the one that the caller brings. */
export const PORTABLE_RUNTIME: GuardRuntime = {
  defaultTier: "lite",
  async loadEngine({ tier }) {
    throw new TercetError(
      "model_required",
      `The ${tier} tier needs a model, and this runtime cannot fetch one. Pass it as "nli", or use the lite tier.`,
      { kind: "unavailable" },
    );
  },
};
