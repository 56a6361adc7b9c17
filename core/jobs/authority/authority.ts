import type { OperationName, ReplyBody, RequestBody } from "../../../schemas/jobs/operations.ts";
import type { Content } from "../content.ts";
import type { Budget } from "../limits.ts";

export interface AskOptions {
  readonly contents?: readonly Content[] | undefined;
  /** For the contents of a reply from another process. Defaults to the widest of the authority's. */
  readonly budget?: Budget | undefined;
  /** Ends a wait. It undoes nothing. */
  readonly signal?: AbortSignal | undefined;
}

export interface Answer<Name extends OperationName> {
  readonly body: ReplyBody<Name>;
  readonly contents: readonly Content[];
}

/** The one keeper of jobs, in this process or behind a socket. schemas/jobs/operations.ts lists what it does. */
export interface Authority {
  ask<Name extends OperationName>(
    name: Name,
    body: RequestBody<Name>,
    options?: AskOptions,
  ): Promise<Answer<Name>>;
}
