import { expect, test } from "bun:test";
import { makeRecipe } from "../recipes/resolve.ts";
import { adamStep, learningRate } from "./schedule.ts";

test.each([
  [{ kind: "constant" }, [1, 1, 1, 1, 1]],
  [{ kind: "constant", warmup_epochs: 2 }, [0.5, 1, 1, 1, 1]],
  [{ kind: "cosine", floor: 0 }, [1, 0.854, 0.5, 0.146, 1]],
  [{ kind: "step", floor: 0.01 }, [1, 1, 0.1, 0.01, 1]],
])("%j over four epochs, and a fifth", (schedule, expected) => {
  const recipe = makeRecipe("synthetic", { epochs: 4, schedule, optimiser: { learning_rate: 1 } });
  expect([0, 1, 2, 3, 4].map((step) => Number(learningRate(recipe, step, 1).toFixed(3)))).toEqual(expected);
});

test("a steady gradient moves a weight by the learning rate at every step, as in Adam", () => {
  let [first, second] = [0, 0];
  for (let step = 0; step < 20; step++) {
    const { rate, beta1, beta2, epsilon } = adamStep(makeRecipe("synthetic"), step, 0.01);
    first = beta1 * first + (1 - beta1) * 3;
    second = beta2 * second + (1 - beta2) * 9;
    expect((rate * first) / (Math.sqrt(second) + epsilon)).toBeCloseTo(0.01, 8);
  }
});
