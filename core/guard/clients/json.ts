import * as v from "valibot";
import { TercetError } from "../../common/errors.ts";
import { isObject } from "../../common/json/is-object.ts";

/** The value at a path, or undefined wherever the path breaks off. */
export function valueAt(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isObject(inner) ? inner[key] : undefined), value);
}

/** The value of a JSON text; undefined if it is none. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Checks a provider's reply. The error quotes nothing of it, since none of it has passed the guard. */
export function readReply<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  throw unreadableReply();
}

export function unreadableReply(): TercetError {
  return new TercetError(
    "unreadable_reply",
    "The provider's reply is not in the format of this endpoint, so it could not be checked and was withheld. Check the provider's address.",
    { kind: "unavailable" },
  );
}
