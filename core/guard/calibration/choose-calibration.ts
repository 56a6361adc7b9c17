import type { Calibration } from "../../../schemas/calibration.ts";
import type { ModelInfo } from "../../models/pair-classifier.ts";
import lite from "./shipped/lite.json" with { type: "json" };

/** Raise this when windows or features change so much that older calibrations no longer hold. */
export const WINDOWS_VERSION = 1;

const SHIPPED = [lite] as Calibration[];

/** The best numbers for a model, and whether they were fitted for exactly it. */
export function chooseCalibration(
  model: ModelInfo | undefined,
  own: Calibration | undefined,
): { calibration: Calibration; calibrated: boolean } {
  const calibration =
    own ?? SHIPPED.find((shipped) => shipped.model?.digest === model?.digest) ?? SHIPPED[0]!;
  const isForModel =
    calibration.model?.digest === model?.digest && calibration.model?.precision === model?.precision;
  return { calibration, calibrated: isForModel && calibration.windows === WINDOWS_VERSION };
}
