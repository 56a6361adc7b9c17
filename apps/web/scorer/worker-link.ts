import { TercetError } from "../../../core/common/errors.ts";
import { untilAborted } from "../../../core/common/until-aborted.ts";
import type { ConfigOptions } from "../../../core/guard/config/resolve-config.ts";
import type { OnProgress } from "../../../core/guard/scoring/engine.ts";
import type { Call, Method, Reply } from "./messages.ts";

interface Waiting {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** The page's side of a web worker that runs `answerCalls`. */
export class WorkerLink {
  readonly #worker: Worker;
  readonly #waiting = new Map<number, Waiting>();
  #lastId = 0;
  #ended: TercetError | undefined;

  constructor(script: string, settings: ConfigOptions = {}, onProgress?: OnProgress) {
    this.#worker = new Worker(script, { type: "module" });
    this.#worker.onmessage = ({ data }: MessageEvent<Reply>) =>
      "progress" in data ? onProgress?.(data.progress) : this.#settle(data);
    this.#worker.onerror = () =>
      this.end(
        "worker_failed",
        `${script} did not run. Serve the folder of \`tercet edge prepare --browser\` there, on the page's own origin.`,
      );
    this.#send({ settings });
  }

  async call<Result>(method: Method, input?: unknown, signal?: AbortSignal): Promise<Result> {
    if (this.#ended) throw this.#ended;
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    this.#send({ id, method, input });
    try {
      const answer = new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
      return (await untilAborted(answer, signal)) as Result;
    } finally {
      this.#waiting.delete(id);
      if (signal?.aborted) this.#send({ abort: id });
    }
  }

  #send(call: Call): void {
    this.#worker.postMessage(call);
  }

  #settle(reply: Extract<Reply, { id: number }>): void {
    const waiting = this.#waiting.get(reply.id);
    if ("result" in reply) {
      waiting?.resolve(reply.result);
      return;
    }
    const { code, message, kind } = reply.error;
    waiting?.reject(code ? new TercetError(code, message, { kind }) : new Error(message));
  }

  end(code: string, message: string): void {
    this.#ended ??= new TercetError(code, message, { kind: "unavailable" });
    this.#worker.terminate();
    for (const { reject } of this.#waiting.values()) reject(this.#ended);
  }
}
