import { expect, test } from "bun:test";
import { searchTerms } from "./search-terms.ts";

test("words are stemmed, and stop words dropped", () => {
  expect(searchTerms("The otters were swimming")).toEqual(["otter", "swim"]);
});

test("a code is also one term, however it is punctuated", () => {
  for (const text of ["Order XK-22B.", "xk22b", "xk_22b"]) expect(searchTerms(text)).toContain("#xk22b");
  expect(searchTerms("due 2031-04-09")).toContain("#20310409");
  expect(searchTerms("well-known, 3.5 or 35").filter((term) => term.startsWith("#"))).toEqual([]);
});

test("a script without spaces is read in pairs of characters", () => {
  expect(searchTerms("退款期限 is 14")).toEqual(["14", "退款", "款期", "期限"]);
});

test("a code is taken whole from its first letter, whatever stands around it", () => {
  const codes = searchTerms("See ab-cd-7x, (v2.1/b)... plain--q9 _x_y and 2024-01-05; not 12.5.");
  expect(codes.filter((term) => term.startsWith("#"))).toEqual([
    "#abcd7x",
    "#v21b",
    "#q9",
    "#xy",
    "#20240105",
  ]);
});
