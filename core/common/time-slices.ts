import { nextTurn } from "./next-turn.ts";

const SLICE_MS = 8;

/** Runs a step of synchronous work when its turn comes. Of a step that returns a promise, only its start counts. */
export type InSlice = <Result>(step: () => Result) => Promise<Awaited<Result>>;

/**
 * Shares the event loop. Once steps have taken a slice of time between them, the rest wait until timers and
 * I/O have run. Callers that each paused for themselves would all wake in the same turn, and hold it together.
 */
export function createTimeSlices(now = (): number => performance.now()): InSlice {
  let spentMs = 0;
  let pause: Promise<void> | undefined;
  return async <Result>(step: () => Result): Promise<Awaited<Result>> => {
    while (spentMs >= SLICE_MS) {
      pause ??= nextTurn().then(() => {
        spentMs = 0;
        pause = undefined;
      });
      await pause;
    }
    const began = now();
    const result = step();
    spentMs += now() - began;
    return await result;
  };
}
