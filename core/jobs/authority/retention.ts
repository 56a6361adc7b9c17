// Slots bound the work in hand. This bounds what a tenant can store without running anything: declarations,
// imported checkpoints and replay records. Counting them is slow, so the authority keeps a figure that can
// only be too high, and counts again when that one would refuse a request.
import { TercetError } from "../../common/errors.ts";
import { formatBytes } from "../../common/format.ts";
import type { Ledger } from "../storage/ledger.ts";

/** What a replay record counts as. */
export const REPLAY_RECORD_BYTES = 1024;
const MOST_TENANTS_REMEMBERED = 10_000;

export class Retention {
  readonly #ledger: Ledger;
  readonly #mostBytes: number;
  readonly #figures = new Map<string, { bytes: number; isExact: boolean }>();

  constructor(ledger: Ledger, mostBytes: number) {
    this.#ledger = ledger;
    this.#mostBytes = mostBytes;
  }

  /** Call it before storing up to `bytes` more. Requests that arrive together may pass the limit by their size. */
  async reserve(tenant: string, bytes: number): Promise<void> {
    if (bytes === 0) return;
    let figure = this.#figures.get(tenant);
    if (!figure || (!figure.isExact && figure.bytes + bytes > this.#mostBytes)) {
      const { contentBytes, replays } = await this.#ledger.retained(tenant);
      figure = { bytes: contentBytes + replays * REPLAY_RECORD_BYTES, isExact: true };
      if (this.#figures.size >= MOST_TENANTS_REMEMBERED) this.#figures.clear();
      this.#figures.set(tenant, figure);
    }
    if (figure.bytes + bytes > this.#mostBytes) {
      throw new TercetError(
        "retention_full",
        `This tenant keeps ${formatBytes(figure.bytes)} of declarations, imported checkpoints and replay records, and ${formatBytes(bytes)} more would pass its limit of ${formatBytes(this.#mostBytes)}. Purge imported jobs, or have the operator raise max_retained_bytes_per_tenant.`,
        { kind: "too_large" },
      );
    }
    Object.assign(figure, { bytes: figure.bytes + bytes, isExact: false });
  }

  /** Call it when the tenant may keep less than it did. */
  forget(tenant: string): void {
    this.#figures.delete(tenant);
  }
}
