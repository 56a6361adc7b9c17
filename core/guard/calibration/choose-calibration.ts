import type { Calibration } from "../../../schemas/calibration.ts";
import { TercetError } from "../../common/errors.ts";
import type { ModelInfo } from "../../models/pair-classifier.ts";
import anyModel from "./shipped/any-model.json" with { type: "json" };
import edge from "./shipped/edge.json" with { type: "json" };
import full from "./shipped/full.json" with { type: "json" };
import lite from "./shipped/lite.json" with { type: "json" };

/** Raise this when windows or features change so much that older calibrations no longer hold. */
export const WINDOWS_VERSION = 1;

/** The numbers that ship for a model, or for `lite`. With `isGeneric`, those that suit any model roughly. */
export function shippedCalibration(model: ModelInfo | undefined, isGeneric = false): Calibration {
  if (!model) return lite as Calibration;
  const fitted = isGeneric ? undefined : [edge, full].find((each) => each.model.digest === model.digest);
  return (fitted ?? anyModel) as Calibration;
}

/** The best numbers for a model, and whether they were fitted for exactly it. */
export function chooseCalibration(
  model: ModelInfo | undefined,
  own: Calibration | undefined,
): { calibration: Calibration; calibrated: boolean } {
  // A probe reads one model's state, and would turn another's into noise. Lite has no doubts to weigh at all.
  if (own && (model ? own.claim.probe && own.model?.digest !== model.digest : weighsModel(own))) {
    throw new TercetError(
      "calibration_mismatch",
      `The calibration was fitted for other weights than those of ${model?.name ?? "the lite tier"}. Refit it with \`tercet calibrate\`, or remove it.`,
    );
  }
  const calibration = own ?? shippedCalibration(model);
  const isForModel =
    calibration.model?.digest === model?.digest && calibration.model?.precision === model?.precision;
  return { calibration, calibrated: isForModel && calibration.windows === WINDOWS_VERSION };
}

function weighsModel({ model, claim }: Calibration): boolean {
  return model !== null || Object.keys(claim.weights).some((feature) => feature.startsWith("doubt"));
}
