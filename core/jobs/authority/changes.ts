import type { Environment } from "../environment.ts";

/** Well inside every idle timeout between the authority and a browser. */
const LONGEST_WAIT_MS = 10_000;

/** Lets a request wait for a change instead of polling. */
export class Changes {
  readonly #environment: Environment;
  readonly #waiting = new Map<string, Set<AbortController>>();

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  announce(topic: string): void {
    for (const waiter of this.#waiting.get(topic) ?? []) waiter.abort();
  }

  /** Looks; if that finds no news, waits for the topic's next change or for a while, and looks once more. */
  async lookForNews<Seen>(
    topic: string,
    look: () => Promise<Seen>,
    isNews: (seen: Seen) => boolean,
    signal: AbortSignal | undefined,
  ): Promise<Seen> {
    // Registered before the first look, so that no change can fall between the two.
    const waiter = new AbortController();
    const wake = (): void => waiter.abort();
    const waiters = this.#waiting.get(topic) ?? new Set();
    this.#waiting.set(topic, waiters.add(waiter));
    signal?.addEventListener("abort", wake);
    try {
      const seen = await look();
      if (isNews(seen) || signal?.aborted) return seen;
      await this.#environment.sleep(LONGEST_WAIT_MS, waiter.signal);
      return signal?.aborted ? seen : await look();
    } finally {
      signal?.removeEventListener("abort", wake);
      waiters.delete(waiter);
      if (waiters.size === 0) this.#waiting.delete(topic);
    }
  }
}
