import type { Random } from "../../common/random.ts";
import type { Lesson } from "./loss.ts";

/** An input whose frozen states can be had. */
export interface Prepared {
  readonly tokens: number;
  states(): Promise<Float32Array>;
}

export interface BatchLimits {
  readonly inputs: number;
  /** Padding included. It bounds the memory of a step. */
  readonly tokens: number;
}

/** Lengths are blurred by up to this share before sorting, so that batches differ between epochs. */
const BLUR = 0.2;

/** Batches of like length, in random order. A lesson is never divided, even where it passes the limits alone. */
export function batchesOf(
  lessons: readonly Lesson<Prepared>[],
  limits: BatchLimits,
  random: Random,
): Lesson<Prepared>[][] {
  const sorted = lessons
    .map((lesson) => {
      const length = Math.max(...lesson.inputs.map(({ tokens }) => tokens));
      return { lesson, length, place: length * (1 + BLUR * random.uniform()) };
    })
    .sort((a, b) => a.place - b.place);
  const batches: Lesson<Prepared>[][] = [];
  let [inputs, longest] = [0, 0];
  for (const { lesson, length } of sorted) {
    inputs += lesson.inputs.length;
    longest = Math.max(longest, length);
    if (batches.length === 0 || inputs > limits.inputs || inputs * longest > limits.tokens) {
      batches.push([]);
      [inputs, longest] = [lesson.inputs.length, length];
    }
    batches.at(-1)!.push(lesson);
  }
  return random.shuffle(batches);
}
