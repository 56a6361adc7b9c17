import * as v from "valibot";

export function wholeNumber(min: number, max: number): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer("must be a whole number"), v.minValue(min), v.maxValue(max));
}

export function between(min: number, max: number): v.GenericSchema<number> {
  return v.pipe(v.number(), v.minValue(min), v.maxValue(max));
}

export function positive(max: number): v.GenericSchema<number> {
  return v.pipe(v.number(), v.gtValue(0), v.maxValue(max));
}
