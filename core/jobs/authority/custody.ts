import type { Limits } from "../../../schemas/jobs/authority-config.ts";
import type { Needs } from "../../../schemas/jobs/cluster.ts";
import type { Job } from "../../../schemas/jobs/job.ts";
import { TercetError } from "../../common/errors.ts";
import { Turns } from "../../common/turns.ts";
import type { Content } from "../content.ts";
import type { Environment } from "../environment.ts";
import { keyOf, type Probe } from "../liveness.ts";
import { isAmbiguous } from "../refusal.ts";
import { type Trigger, transition } from "../state-machine.ts";
import { type Disk, filesOf, JobFiles } from "../storage/job-files.ts";
import type { Ledger } from "../storage/ledger.ts";
import { Changes } from "./changes.ts";
import { Retention } from "./retention.ts";
import { Roster } from "./roster.ts";

/** The topic of every change that a launcher may care about. Each job and each launcher is a topic too. */
export const DISPATCH = "";

/** A database gives up on a transaction well before this. */
const LONGEST_COMMIT_MS = 30_000;

/** What an authority needs to serve other hosts. */
export interface ClusterParts {
  readonly leaseMs: number;
  /** Puts a wake-up on the queue, for a launcher that has what the job needs. It never rejects. */
  readonly wake?: ((jobId: string, needs: Needs) => Promise<void>) | undefined;
}

export interface AuthorityParts {
  readonly ledger: Ledger;
  /** The folder of job folders. Only one authority may have it open. */
  readonly disk: Disk;
  readonly probe: Probe;
  readonly limits: Limits;
  readonly environment: Environment;
  readonly cluster?: ClusterParts | undefined;
}

/** The ledger and the files together, changed in the order that keeps them consistent through a crash. */
export class Custody {
  readonly ledger: Ledger;
  readonly limits: Limits;
  readonly environment: Environment;
  readonly files: JobFiles;
  readonly changes: Changes;
  readonly roster: Roster;
  readonly retention: Retention;
  readonly cluster: ClusterParts | undefined;
  /** By job, when its folder may be tidied. */
  readonly #untidy = new Map<string, number>();
  readonly #turns = new Turns();

  constructor({ ledger, disk, probe, limits, environment, cluster }: AuthorityParts) {
    this.ledger = ledger;
    this.limits = limits;
    this.environment = environment;
    this.files = new JobFiles(disk, environment);
    this.changes = new Changes(environment);
    this.roster = new Roster(environment, probe);
    this.retention = new Retention(ledger, limits.max_retained_bytes_per_tenant);
    this.cluster = cluster;
  }

  /** Given a tenant, another's job is as absent as one that never was. */
  async find(jobId: string, tenant?: string): Promise<Job> {
    const job = await this.ledger.read(jobId);
    if (!job || (tenant !== undefined && job.tenant !== tenant)) throw noSuchJob(jobId);
    return job;
  }

  /** Runs work that reads or writes a job's files, while nothing else does. */
  inTurn<Result>(jobId: string, work: () => Promise<Result>): Promise<Result> {
    return this.#turns.take(jobId, work);
  }

  /** Commits a trigger, after the files that it refers to. */
  apply(jobId: string, triggerFor: (job: Job) => Trigger, contents: readonly Content[] = []): Promise<Job> {
    return this.inTurn(jobId, async () => {
      const now = this.environment.now();
      const before = await this.find(jobId);
      // Tried first, so that a stale or repeated message writes nothing.
      const { job: expected } = transition(before, triggerFor(before), now);
      if (expected === before) return before;
      const commit = async (): Promise<Job> => {
        await this.files.store(jobId, contents, filesOf(before));
        const after = await this.ledger
          .update(jobId, (job) => transition(job, triggerFor(job), now))
          .finally(() => this.#announce(before, expected));
        if (!after) throw noSuchJob(jobId);
        return after;
      };
      const hasOtherFiles = expected.artifacts !== before.artifacts || expected.seeds !== before.seeds;
      return hasOtherFiles ? this.thenTidy(jobId, commit()) : commit();
    });
  }

  /** Tidies after a commit, failed or not. One that got no answer may yet land, and so is given time to. */
  async thenTidy<Result>(jobId: string, commit: Promise<Result>): Promise<Result> {
    if (await commit.then(() => false, isAmbiguous)) this.#tidyLater(jobId);
    else await this.tidy(jobId);
    return commit;
  }

  /** Does the tidying that was put off, and whose time has come. */
  async tidyDue(): Promise<void> {
    for (const jobId of [...this.#untidy.keys()]) {
      await this.inTurn(jobId, async () => {
        if (this.#untidy.get(jobId)! <= this.environment.elapsed() && this.#untidy.delete(jobId))
          await this.tidy(jobId);
      });
    }
  }

  /** Deletes the files that the ledger does not refer to. Call it in the job's turn. */
  async tidy(jobId: string): Promise<void> {
    if (this.#untidy.has(jobId)) return;
    try {
      await this.files.keepOnly(jobId, filesOf(await this.ledger.read(jobId)));
    } catch (error) {
      this.environment.warn(error);
      if (isAmbiguous(error)) this.#tidyLater(jobId);
    }
  }

  async declarationOf({ tenant, declaration, job_id }: Job): Promise<Content | undefined> {
    if (!declaration) return undefined;
    const data = await this.ledger.declaration(tenant, declaration.sha256);
    // It goes only with its last job.
    if (!data) throw noSuchJob(job_id);
    return { ...declaration, data };
  }

  #tidyLater(jobId: string): void {
    this.#untidy.set(jobId, this.environment.elapsed() + LONGEST_COMMIT_MS);
  }

  #announce(before: Job, after: Job): void {
    this.changes.announce(before.job_id);
    if (after.status === before.status && !after.stop_requested) return;
    this.changes.announce(DISPATCH);
    const attempt = before.attempt ?? after.attempt;
    if (attempt) this.changes.announce(keyOf(attempt.launcher));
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
