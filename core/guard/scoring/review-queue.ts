import { TercetError } from "../../common/errors.ts";
import { countOf } from "../../common/format.ts";
import { BaseReviewer, type ReviewJob } from "./base-reviewer.ts";
import type { CoherenceScorer, ScorerStatus } from "./coherence-scorer.ts";
import type { Finding } from "./conclude.ts";

/** Each defaults to the scorer's `review_queue_*` setting. */
export interface QueueOptions {
  /** How long the first request of a batch waits for others. */
  readonly flushMs?: number;
  readonly maxBatch?: number;
  /** Past this many waiting requests, more are refused at once. */
  readonly maxPending?: number;
}

interface Waiting {
  readonly job: ReviewJob;
  readonly settle: (finding: Promise<Finding>) => void;
}

/**
 * Continuous batching: requests that arrive together, or while the model is busy, share one call of it.
 *
 * @example
 * const queue = new ReviewQueue(new CoherenceScorer(), { flushMs: 5 });
 * const results = await Promise.all(requests.map((request) => queue.review(request)));
 */
export class ReviewQueue extends BaseReviewer {
  readonly #scorer: CoherenceScorer;
  readonly #options: Required<QueueOptions>;
  readonly #waiting: Waiting[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #busy = false;

  constructor(scorer: CoherenceScorer, options: QueueOptions = {}) {
    super();
    const { review_queue_flush_ms, review_queue_max_batch, review_queue_max_pending } = scorer.config;
    const {
      flushMs = review_queue_flush_ms,
      maxBatch = review_queue_max_batch,
      maxPending = review_queue_max_pending,
    } = options;
    if (!(flushMs >= 0 && maxBatch >= 1 && maxPending >= 1)) {
      throw new TercetError(
        "invalid_config",
        "A queue needs flushMs of at least 0, and maxBatch and maxPending of at least 1.",
      );
    }
    this.#scorer = scorer;
    this.#options = { flushMs, maxBatch, maxPending };
  }

  get config(): CoherenceScorer["config"] {
    return this.#scorer.config;
  }

  get retriever(): CoherenceScorer["retriever"] {
    return this.#scorer.retriever;
  }

  get status(): ScorerStatus {
    return this.#scorer.status;
  }

  /** The requests that wait for their turn. */
  get pending(): number {
    return this.#waiting.length;
  }

  load(): Promise<void> {
    return this.#scorer.load();
  }

  /** @internal */
  checker(): ReturnType<CoherenceScorer["checker"]> {
    return this.#scorer.checker();
  }

  examine(jobs: readonly ReviewJob[]): Promise<Finding>[] {
    const { flushMs, maxBatch, maxPending } = this.#options;
    if (this.pending + jobs.length > maxPending) {
      throw new TercetError(
        "queue_full",
        `The queue holds at most ${countOf(maxPending, "review")}. Try again shortly.`,
        {
          kind: "unavailable",
        },
      );
    }
    const findings = jobs.map((job) => new Promise<Finding>((settle) => this.#waiting.push({ job, settle })));
    if (this.pending >= maxBatch) void this.#drain();
    else if (!this.#busy) this.#timer ??= setTimeout(() => this.#drain(), flushMs);
    return findings;
  }

  async #drain(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#busy) return;
    this.#busy = true;
    while (this.pending > 0) {
      const batch = this.#waiting.splice(0, this.#options.maxBatch);
      const findings = this.#scorer.examine(batch.map(({ job }) => job));
      for (const [at, { settle }] of batch.entries()) settle(findings[at]!);
      await Promise.allSettled(findings);
    }
    this.#busy = false;
  }
}
