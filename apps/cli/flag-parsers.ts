import { InvalidArgumentError } from "commander";

/** A commander parser for a whole number within bounds. */
export function integerFlag(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return boundedFlag("a whole number", Number.isInteger, min, max);
}

/** A commander parser for a number within bounds. */
export function numberFlag(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return boundedFlag("a number", Number.isFinite, min, max);
}

function boundedFlag(
  kind: string,
  isKind: (value: number) => boolean,
  min: number,
  max: number,
): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (isKind(value) && value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give ${kind} ${range}.`);
  };
}
