import type { Calibration } from "../../../schemas/calibration.ts";
import type { BundleManifest } from "../../../schemas/models/bundle.ts";
import { type BundleRuntime, openBundle } from "../../models/bundle/open-bundle.ts";
import { type Assets, readManifest } from "../../models/bundle/parts.ts";
import type { Nli } from "../checking/nli.ts";
import { createNli } from "./create-nli.ts";

/** A model that may bring the calibration fitted for it. */
export interface CalibratedNli extends Nli {
  readonly calibration?: Calibration | undefined;
}

/** The model that `tercet edge prepare` wrote. */
export async function openBundledNli(
  assets: Assets,
  startRuntime: (manifest: BundleManifest) => Promise<BundleRuntime>,
): Promise<CalibratedNli> {
  const manifest = await readManifest(assets);
  const classifier = await openBundle(assets, manifest, await startRuntime(manifest));
  return { ...createNli(classifier), calibration: manifest.calibration };
}
