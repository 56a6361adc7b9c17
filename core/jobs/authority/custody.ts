import type { Limits } from "../../../schemas/jobs/authority-config.ts";
import type { Job } from "../../../schemas/jobs/job.ts";
import { TercetError } from "../../common/errors.ts";
import type { Content } from "../content.ts";
import type { Environment } from "../environment.ts";
import { type Trigger, transition } from "../state-machine.ts";
import { type Disk, filesOf, JobFiles } from "../storage/job-files.ts";
import type { Ledger } from "../storage/ledger.ts";
import { Changes } from "./changes.ts";

/** The topic of every change that a launcher may care about. Each job's id is a topic too. */
export const DISPATCH = "";

/** The ledger and the files together, changed in the order that keeps them consistent through a crash. */
export class Custody {
  readonly ledger: Ledger;
  readonly limits: Limits;
  readonly environment: Environment;
  readonly files: JobFiles;
  readonly changes: Changes;
  /** The limit on one artifact that a launcher last declared. */
  workerArtifactBytes = Number.POSITIVE_INFINITY;
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(ledger: Ledger, disk: Disk, limits: Limits, environment: Environment) {
    this.ledger = ledger;
    this.limits = limits;
    this.environment = environment;
    this.files = new JobFiles(disk, environment);
    this.changes = new Changes(environment);
  }

  /** Given a tenant, another's job is as absent as one that never was. */
  async find(jobId: string, tenant?: string): Promise<Job> {
    const job = await this.ledger.read(jobId);
    if (!job || (tenant !== undefined && job.tenant !== tenant)) throw noSuchJob(jobId);
    return job;
  }

  /** Runs work that reads or writes a job's files, while nothing else does. */
  inTurn<Result>(jobId: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#turns.get(jobId) ?? Promise.resolve()).then(work);
    const forget = (): void => void (this.#turns.get(jobId) === turn && this.#turns.delete(jobId));
    const turn = result.then(forget, forget);
    this.#turns.set(jobId, turn);
    return result;
  }

  /** Commits a trigger, after the files that it refers to. */
  apply(jobId: string, triggerFor: (job: Job) => Trigger, contents: readonly Content[] = []): Promise<Job> {
    return this.inTurn(jobId, async () => {
      const now = this.environment.now();
      const before = await this.find(jobId);
      // Tried first, so that a stale or repeated message writes nothing.
      const { job: expected } = transition(before, triggerFor(before), now);
      if (expected === before) return before;
      try {
        await this.files.store(jobId, contents, filesOf(before));
        const after = await this.ledger.update(jobId, (job) => transition(job, triggerFor(job), now));
        if (!after) throw noSuchJob(jobId);
        return after;
      } finally {
        this.changes.announce(jobId);
        if (expected.status !== before.status || expected.stop_requested) this.changes.announce(DISPATCH);
        if (expected.artifacts !== before.artifacts || expected.seeds !== before.seeds)
          await this.tidy(jobId);
      }
    });
  }

  /** Deletes the files that the ledger does not refer to. Call it in the job's turn. */
  async tidy(jobId: string): Promise<void> {
    try {
      await this.files.keepOnly(jobId, filesOf(await this.ledger.read(jobId)));
    } catch (error) {
      this.environment.warn(error);
    }
  }

  async declarationOf({ tenant, declaration, job_id }: Job): Promise<Content | undefined> {
    if (!declaration) return undefined;
    const data = await this.ledger.declaration(tenant, declaration.sha256);
    // It goes only with its last job.
    if (!data) throw noSuchJob(job_id);
    return { ...declaration, data };
  }
}

export function noSuchJob(jobId: string): TercetError {
  return new TercetError(
    "job_not_found",
    `There is no job ${jobId}. It may have been purged; check the list of jobs.`,
    {
      kind: "not_found",
    },
  );
}
