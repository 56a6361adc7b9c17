import * as v from "valibot";

export const Sha256Schema = v.pipe(
  v.string(),
  v.regex(/^[0-9a-f]{64}$/, "must be a SHA-256 digest in lowercase hex"),
);

export const CountSchema = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
