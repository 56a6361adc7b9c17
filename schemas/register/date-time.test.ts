import { expect, test } from "bun:test";
import { isDateTime } from "./date-time.ts";

test.each([
  ["2024-02-29T12:00:00Z", true],
  ["2000-02-29t12:00:00.5z", true],
  ["2016-12-31T23:59:60Z", true],
  ["2017-01-01T05:29:60+05:30", true],
  ["2100-02-29T12:00:00Z", false],
  ["2026-04-31T12:00:00Z", false],
  ["2026-13-01T12:00:00Z", false],
  ["2026-01-00T12:00:00Z", false],
  ["2016-12-31T23:59:60+01:00", false],
  ["2026-01-01T12:00:00+24:00", false],
  ["2026-01-01T12:00:00", false],
])("%s is a date-time: %p", (text, expected) => {
  expect(isDateTime(text)).toBe(expected);
});
