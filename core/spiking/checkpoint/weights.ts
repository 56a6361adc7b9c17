import { sha256Hex } from "../../common/digest.ts";
import { encodeSafetensors, type NamedTensor } from "../../models/checkpoint/write-safetensors.ts";
import { type Plan, valuesOf } from "../network/plan.ts";

export function tensorsOf(plan: Plan, flat: Float32Array, prefix = ""): NamedTensor[] {
  return plan.parameters.map((parameter) => ({
    name: prefix + parameter.name,
    shape: [parameter.rows, parameter.columns],
    values: valuesOf(flat, parameter),
  }));
}

/** Weights alone, as a safetensors file. */
export function encodeWeights(plan: Plan, weights: Float32Array): Uint8Array {
  return encodeSafetensors(tensorsOf(plan, weights));
}

/** The SHA-256 of the file that `encodeWeights` makes. */
export function weightsDigest(plan: Plan, weights: Float32Array): Promise<string> {
  return sha256Hex(encodeWeights(plan, weights));
}
