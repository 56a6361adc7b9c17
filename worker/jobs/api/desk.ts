import { TercetError } from "../../../core/common/errors.ts";
import { moduleBeside } from "../../files/module-beside.ts";
import { TaskThread } from "../../threads/task-thread.ts";
import type { DESK_TASKS } from "./desk-tasks.ts";

/** Says how many bytes some work holds by now, and throws if the desk has no room for them. */
export type Hold = (bytes: number) => void;

const MOST_BYTES_IN_HAND = 512 * 2 ** 20;
/** What even a small request counts as, so that their number is bounded too. */
const LEAST_WEIGHT = 2 ** 20;

/** Where large requests are taken: a bounded number at a time, with their slow parts on another thread. */
export class Desk extends TaskThread<typeof DESK_TASKS> {
  #bytesInHand = 0;

  constructor() {
    super(moduleBeside(import.meta.url, "desk-thread"));
  }

  /** Runs work that holds about `bytes` in memory, or refuses it at once. */
  async take<Result>(bytes: number, work: (hold: Hold) => Promise<Result>): Promise<Result> {
    let weight = 0;
    let isOver = false;
    const hold: Hold = (total) => {
      if (isOver || total <= weight) return;
      const others = this.#bytesInHand - weight;
      if (others > 0 && others + total > MOST_BYTES_IN_HAND) {
        throw new TercetError(
          "server_busy",
          "The server is reading too many job requests. Try again shortly.",
          { kind: "unavailable" },
        );
      }
      this.#bytesInHand = others + total;
      weight = total;
    };
    hold(Math.max(bytes, LEAST_WEIGHT));
    try {
      return await work(hold);
    } finally {
      isOver = true;
      this.#bytesInHand -= weight;
    }
  }
}
