import type { Fields, ProcessIdentity } from "../../../schemas/jobs/fields.ts";
import type { JobProgress, NewEvent, Outcome } from "../../../schemas/jobs/job.ts";
import type { WorkOrder } from "../../../schemas/jobs/operations.ts";
import type { Content } from "../content.ts";

export interface Output {
  readonly result: Fields;
  readonly contents: readonly Content[];
}

/** Where a worker's news goes while it runs. */
export interface WorkerSink {
  report(progress: JobProgress): void;
  /** Resolves once the output is durable. */
  seal(output: Output, events: NewEvent[]): Promise<void>;
}

/** Why a worker was stopped before its end. */
export type Halt = Pick<Outcome, "status" | "error">;

/** A process group that does nothing until it is given its order. */
export interface JobWorker {
  readonly identity: ProcessIdentity;
  /** Rejects if the work fails or the worker dies. */
  run(order: WorkOrder, contents: readonly Content[], sink: WorkerSink): Promise<Output>;
  /** Has the group killed after this long, whatever becomes of the launcher. A later call replaces it. */
  expireIn(milliseconds: number): void;
  /** Asks it to stop, and kills it if it lingers. */
  stop(): void;
  /** Kills what is left of the group, and says whether it is known to be empty. */
  reap(): Promise<boolean>;
}

/** Starts a worker, and calls `halt` if it passes a limit. */
export type StartWorker = (jobId: string, halt: (reason: Halt) => void) => Promise<JobWorker>;
