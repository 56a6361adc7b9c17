import * as v from "valibot";

/** The most recordings, and the most files, in one manifest. */
export const MOST_SAMPLES = 1_000_000;
export const MOST_CLASSES = 10_000;

export const Sha256Schema = v.pipe(
  v.string(),
  v.regex(/^[0-9a-f]{64}$/, "must be a SHA-256 digest in lowercase hex"),
);

export const CountSchema = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

/** The name of a published split, or of a part of one. */
export const SplitNameSchema = v.pipe(
  v.string(),
  v.regex(/^[A-Za-z][\w.-]{0,63}$/, "must be a letter and then up to 63 letters, digits, dots, dashes or _"),
);

export const GroupNameSchema = v.pipe(v.string(), v.minLength(1), v.maxLength(1024));
