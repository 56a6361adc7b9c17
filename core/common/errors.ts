/** What went wrong, as far as a caller can act on it. HTTP derives its status from this. */
export type ErrorKind =
  | "malformed"
  | "invalid"
  | "unauthenticated"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "too_large"
  | "rate_limited"
  | "unavailable";

export interface TercetErrorOptions extends ErrorOptions {
  /** Defaults to `invalid`. */
  kind?: ErrorKind;
  retryAfterSeconds?: number;
}

/**
 * A failure that the user can mend. Its message names the cause and the remedy, and is shown as it
 * stands; any other error is a bug in Tercet.
 *
 * @example
 * throw new TercetError("empty_source", "The source is empty. Pass the text to check against.");
 */
export class TercetError extends Error {
  override readonly name: string = "TercetError";
  /** A stable snake_case identifier that programs can branch on. */
  readonly code: string;
  readonly kind: ErrorKind;
  /** When the same request is worth sending again, where that is known. */
  declare readonly retryAfterSeconds?: number;

  constructor(code: string, message: string, options: TercetErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.kind = options.kind ?? "invalid";
    if (options.retryAfterSeconds !== undefined) this.retryAfterSeconds = options.retryAfterSeconds;
  }
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
