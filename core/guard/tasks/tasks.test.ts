import { expect, test } from "bun:test";
import { DatasetTypeClassifier } from "./dataset-type-classifier.ts";
import { detectTask } from "./detect-task.ts";
import { TASK_MODEL } from "./task-model.ts";

const RECORD = {
  source: JSON.stringify({
    name: "Luna",
    rating: 4.5,
    reviews: Array(30).fill("Warm bread, and a quiet room upstairs."),
  }),
  response: "Luna is a Bakery in Leith with 4.5 stars from 30 reviews. Guests praise its warm bread. ".repeat(
    8,
  ),
};
const SHORT = { source: "The line opened in 2019.", response: "It opened in 2019." };

test.each([
  ["summarization", { ...SHORT, prompt: "Summarise this article." }],
  ["qa", { ...SHORT, prompt: "When did the line open?" }],
  ["dialogue", { ...SHORT, prompt: "User: Hi\nAssistant: Hello\nUser: Is it new?" }],
  ["fact_check", SHORT],
  ["data_to_text", RECORD],
])("detects %s", (task, texts) => {
  expect(detectTask(texts)).toBe(task);
});

test("the threshold moves by the shift of the predicted task", () => {
  const classifier = new DatasetTypeClassifier({
    ...TASK_MODEL,
    shifts: { lite: [0, 0, 0, -Math.log(3), 0] },
  });
  expect(classifier.threshold(RECORD, "lite", 0.5)).toBeCloseTo(0.25, 1);
  expect(classifier.threshold(SHORT, "lite", 0.5)).toBeCloseTo(0.5, 1);
  expect(classifier.threshold(RECORD, "edge", 0.4)).toBeCloseTo(0.4, 9);
});
