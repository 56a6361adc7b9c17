import { TercetError } from "../../../core/common/errors.ts";
import { untilAborted } from "../../../core/common/until-aborted.ts";
import type { ConfigOptions } from "../../../core/guard/config/resolve-config.ts";
import type { ReviewContext, Reviewer } from "../../../core/guard/reviewer.ts";
import type { ScorerStatus } from "../../../core/guard/scoring/coherence-scorer.ts";
import type { OnProgress } from "../../../core/guard/scoring/engine.ts";
import type {
  BatchResult,
  ReviewRequest,
  ReviewResult,
  VerifyResult,
} from "../../../schemas/guard/review.ts";
import type { Call, Method, Reply } from "./messages.ts";

export interface BrowserScorerOptions extends ConfigOptions {
  /** Where the page's own origin serves what `tercet edge prepare --browser` wrote. Defaults to `/tercet-assets/`. */
  assets?: string | URL | undefined;
  /** Told how the model's download advances. */
  onProgress?: OnProgress | undefined;
}

interface Waiting {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/**
 * Checks answers in a web worker, so that neither the texts leave the page nor the page stalls. It runs on
 * WebGPU where there is a GPU, and the browser keeps the model for the next visit.
 *
 * @example
 * const scorer = new BrowserScorer({ assets: "/tercet-assets/" });
 * const { approved, evidence } = await scorer.review({ source, response });
 */
export class BrowserScorer implements Reviewer {
  readonly #worker: Worker;
  readonly #waiting = new Map<number, Waiting>();
  #lastId = 0;
  #ended: TercetError | undefined;

  constructor(
    { assets = "/tercet-assets/", onProgress, ...settings }: BrowserScorerOptions = {},
    /** @internal Another worker in that folder. */
    worker = "scorer-worker.js",
  ) {
    const script = `${String(assets).replace(/\/?$/, "/")}${worker}`;
    this.#worker = new Worker(script, { type: "module" });
    this.#worker.onmessage = ({ data }: MessageEvent<Reply>) =>
      "progress" in data ? onProgress?.(data.progress) : this.#settle(data);
    this.#worker.onerror = () =>
      this.#end(
        "worker_failed",
        `${script} did not run. Serve the folder of \`tercet edge prepare --browser\` there, on the page's own origin.`,
      );
    this.#send({ settings });
  }

  /** Loads the model now, rather than at the first review, and says what runs it. */
  load(): Promise<ScorerStatus> {
    return this.#call("load");
  }

  review(request: ReviewRequest, context?: ReviewContext): Promise<ReviewResult> {
    return this.#call("review", request, context?.signal);
  }

  verify(request: ReviewRequest, context?: ReviewContext): Promise<VerifyResult> {
    return this.#call("verify", request, context?.signal);
  }

  reviewBatch(requests: readonly ReviewRequest[], context?: ReviewContext): Promise<BatchResult> {
    return this.#call("reviewBatch", requests, context?.signal);
  }

  /** Ends the web worker and frees its memory. */
  dispose(): void {
    this.#end("scorer_disposed", "The scorer was disposed. Make a new one.");
  }

  async #call<Result>(method: Method, input?: unknown, signal?: AbortSignal): Promise<Result> {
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

  #end(code: string, message: string): void {
    this.#ended ??= new TercetError(code, message, { kind: "unavailable" });
    this.#worker.terminate();
    for (const { reject } of this.#waiting.values()) reject(this.#ended);
  }
}
