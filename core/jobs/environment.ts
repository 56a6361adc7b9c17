/** Time, chance and hashing. A simulation supplies its own, and so replays any run from a seed. */
export interface Environment {
  /** The time, in RFC 3339. */
  now(): string;
  /** Milliseconds on a clock that is never set, from any origin. */
  elapsed(): number;
  /** Resolves after the delay, or as soon as the signal aborts. It never rejects. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
  /** An id that cannot be guessed, and is greater than those before it. */
  newId(): string;
  sha256(data: Uint8Array): Promise<string>;
  /** Tells the operator of a failure that no caller is waiting to hear of. */
  warn(error: unknown): void;
}
