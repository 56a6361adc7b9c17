import { isObject } from "../../common/json/is-object.ts";

/** The keys and indices that lead from a document's root to a value. */
export type Path = readonly (string | number)[];

export type JsonObject = Record<string, unknown>;

/** The RFC 6901 pointer of a path. */
export function pointerOf(path: Path): string {
  return path.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** The value at a path, or undefined where the path leads nowhere. */
export function valueAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as JsonObject)[key];
  }
  return value;
}

/** Replaces the value at a path, if its parent exists. */
export function setAt(root: unknown, path: Path, value: unknown): void {
  const parent = valueAt(root, path.slice(0, -1));
  if (typeof parent === "object" && parent !== null) (parent as JsonObject)[path.at(-1)!] = value;
}

/** Every value under nested objects, with its path. A list counts as one value. */
export function leavesOf(value: unknown, path: Path = []): [Path, unknown][] {
  if (!isObject(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, member]) => leavesOf(member, [...path, key]));
}

/** Whether two scalars, or two lists of scalars, are equal. */
export function sameLeaf(a: unknown, b: unknown): boolean {
  if (!Array.isArray(a) || !Array.isArray(b)) return a === b;
  return a.length === b.length && a.every((item, index) => item === b[index]);
}
