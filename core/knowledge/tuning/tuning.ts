// A tuning is a square matrix that every vector of the base embedder is multiplied by.
import { openSafetensors } from "../../models/checkpoint/safetensors.ts";
import { dot, normalise } from "../search/vectors.ts";

/** The tensor's name carries the format's version. */
const TENSOR = "tercet.embedding-tuning.v1";

export function isTunedFrom(base: string, name: string): boolean {
  return name.startsWith(`${base}#`);
}

export function readTuning(bytes: Uint8Array): Float32Array {
  const source = {
    size: bytes.length,
    read: (at: number, length: number) => new Uint8Array(bytes.subarray(at, at + length)),
  };
  return openSafetensors(source, "The tuned embedder").read(TENSOR);
}

export function applyTuning(matrix: Float32Array, vector: Float32Array): Float32Array {
  const width = vector.length;
  return normalise(vector.map((_, row) => dot(vector, matrix.subarray(row * width))));
}
