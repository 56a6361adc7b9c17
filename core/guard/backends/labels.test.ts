import { expect, test } from "bun:test";
import { backendNamed } from "./create-nli.ts";
import { namedLabels, twoClassLabels } from "./labels.ts";

const model = (...labels) => ({ name: "model", labels });

test("the order comes from the config's names", () => {
  expect(namedLabels(model("contradiction", "entailment", "neutral"))).toEqual({
    entailment: 1,
    contradiction: 0,
  });
  expect(namedLabels(model("entailment", "neutral", "contradiction"))).toEqual({
    entailment: 0,
    contradiction: 2,
  });
  expect(namedLabels(model("not_entailment", "entailment"))).toEqual({ entailment: 1, contradiction: null });
});

test("unnamed labels are never guessed, except by the two-class convention", () => {
  expect(() => namedLabels(model("label_0", "label_1", "label_2"))).toThrow(/id2label/);
  expect(twoClassLabels(model("label_0", "label_1")).entailment).toBe(1);
  expect(twoClassLabels(model("supported", "unsupported")).entailment).toBe(0);
  expect(() => twoClassLabels(model("entailment", "neutral", "contradiction"))).toThrow(/two classes/);
});

test("an unknown backend is refused by name", () => {
  expect(() => backendNamed("minichek")).toThrow(/Did you mean "minicheck"/);
});
