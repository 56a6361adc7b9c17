import { TercetError } from "../../core/common/errors.ts";

/** What even a small request counts as, so that their number is bounded too. */
const LEAST_BYTES = 2 ** 20;

/** Says how many bytes some work holds by now, and throws if there is no room for them. */
export type Hold = (bytes: number) => void;

/** Bounds what the requests in progress hold in memory. One tenant gets a quarter of it at most. */
export class Intake {
  readonly #mostBytes: number;
  readonly #held = new Map<string, number>();
  #total = 0;

  constructor(mostBytes = 2 ** 30) {
    this.#mostBytes = mostBytes;
  }

  async take<Result>(tenant: string, work: (hold: Hold) => Promise<Result>): Promise<Result> {
    let own = 0;
    const resize = (bytes: number): void => {
      const tenants = (this.#held.get(tenant) ?? 0) + bytes - own;
      const total = this.#total + bytes - own;
      if (tenants > this.#mostBytes / 4 || total > this.#mostBytes) throw busy();
      if (tenants === 0) this.#held.delete(tenant);
      else this.#held.set(tenant, tenants);
      this.#total = total;
      own = bytes;
    };
    resize(LEAST_BYTES);
    try {
      return await work((bytes) => resize(Math.max(own, bytes)));
    } finally {
      resize(0);
    }
  }
}

function busy(): TercetError {
  return new TercetError("queue_full", "Too many knowledge requests are in progress. Try again shortly.", {
    kind: "unavailable",
    retryAfterSeconds: 1,
  });
}
