import type { Refusal } from "../../../schemas/jobs/fields.ts";
import type { Job, JobEvent, Verdict } from "../../../schemas/jobs/job.ts";
import type { Mutation } from "../../../schemas/jobs/operations.ts";
import type { Content } from "../content.ts";
import type { Step } from "../state-machine.ts";

/** The slots that are held: by everyone, and by the tenant who asks. */
export interface Usage {
  readonly all: number;
  readonly tenant: number;
}

/** A mutation identity's one outcome, with the digest of the request that got it. */
export interface Binding {
  readonly digest: string;
  readonly verdict: Verdict;
}

export interface Admission {
  readonly tenant: string;
  readonly mutation: Mutation | null;
  readonly declaration: Content | undefined;
  decide(usage: Usage): Step | { refusal: Refusal };
}

/** What a tenant keeps that no worker made. */
export interface Retained {
  /** Of its declarations, and the artifacts of its imported jobs. */
  readonly contentBytes: number;
  readonly replays: number;
}

export interface PageQuery {
  readonly tenant: string;
  readonly kind: string | null;
  /** Only jobs with a smaller id. */
  readonly before: string | null;
  readonly limit: number;
}

/**
 * Where jobs, their events and replay records are kept. Each method is one atomic operation, durable
 * when it resolves. The callbacks are pure and synchronous, so an adapter can run them inside its
 * transaction, more than once if need be; if one throws, nothing changes.
 */
export interface Ledger {
  /**
   * Returns the identity's binding if it has one. Otherwise it asks `decide`, with no other admission in
   * between, stores the job that comes back with its declaration, and binds the identity to the verdict.
   */
  admit(admission: Admission): Promise<Binding>;
  recall(tenant: string, key: string): Promise<Binding | undefined>;
  read(jobId: string): Promise<Job | undefined>;
  /** Commits a job's next state with its events. Undefined where there is no such job. */
  update(jobId: string, change: (job: Job) => Step): Promise<Job | undefined>;
  /** Deletes a job and its events, unless `check` throws. Replay records stay, with their declarations. */
  remove(jobId: string, check: (job: Job) => void): Promise<Job | undefined>;
  /** Every job that holds a slot, oldest first. */
  active(): Promise<Job[]>;
  /** Newest first. */
  page(query: PageQuery): Promise<Job[]>;
  events(jobId: string, after: number, limit: number): Promise<JobEvent[]>;
  declaration(tenant: string, sha256: string): Promise<Uint8Array | undefined>;
  retained(tenant: string): Promise<Retained>;
}

export function verdictOf(decision: Step | { refusal: Refusal }): Verdict {
  if ("refusal" in decision) return decision;
  const { job_id, status, label } = decision.job;
  return { job_id, status, label };
}
