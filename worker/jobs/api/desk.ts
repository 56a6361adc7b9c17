import { Worker } from "node:worker_threads";
import { TercetError } from "../../../core/common/errors.ts";
import { fromRefusal } from "../../../core/jobs/refusal.ts";
import type { Refusal } from "../../../schemas/jobs/fields.ts";
import { moduleBeside } from "../processes/guarded-group.ts";
import { SYSTEM } from "../system-environment.ts";
import type { DESK_TASKS } from "./desk-tasks.ts";

type Tasks = typeof DESK_TASKS;
export type DeskCall = { id: number; task: keyof Tasks; args: unknown[] };
export type DeskReply = { id: number; value?: unknown; refusal?: Refusal };
/** Says how many bytes some work holds by now, and throws if the desk has no room for them. */
export type Hold = (bytes: number) => void;

const MOST_BYTES_IN_HAND = 512 * 2 ** 20;
/** What even a small request counts as, so that their number is bounded too. */
const LEAST_WEIGHT = 2 ** 20;
const THREAD_DIED: Refusal = {
  kind: "unavailable",
  code: "internal_error",
  detail: "The server could not read this request. Try again.",
};

/** Where large requests are taken: a bounded number at a time, with their slow parts on another thread. */
export class Desk {
  readonly #calls = new Map<number, (reply: DeskReply) => void>();
  #thread: Worker | undefined;
  #lastId = 0;
  #bytesInHand = 0;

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

  async run<Task extends keyof Tasks>(
    task: Task,
    ...args: Parameters<Tasks[Task]>
  ): Promise<Awaited<ReturnType<Tasks[Task]>>> {
    const id = ++this.#lastId;
    this.#thread ??= this.#start();
    this.#thread.postMessage({ id, task, args } satisfies DeskCall);
    const { value, refusal } = await new Promise<DeskReply>((resolve) => this.#calls.set(id, resolve));
    this.#calls.delete(id);
    if (refusal) throw fromRefusal(refusal);
    return value as Awaited<ReturnType<Tasks[Task]>>;
  }

  async close(): Promise<void> {
    await this.#thread?.terminate();
  }

  #start(): Worker {
    return new Worker(moduleBeside(import.meta.url, "desk-thread"))
      .on("message", (reply: DeskReply) => this.#calls.get(reply.id)?.(reply))
      .on("error", SYSTEM.warn)
      .on("exit", () => {
        this.#thread = undefined;
        for (const [id, settle] of this.#calls) settle({ id, refusal: THREAD_DIED });
      });
  }
}
