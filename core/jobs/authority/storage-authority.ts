import type { Limits } from "../../../schemas/jobs/authority-config.ts";
import type { Reference } from "../../../schemas/jobs/fields.ts";
import type { OperationName, ReplyBody, RequestBody } from "../../../schemas/jobs/operations.ts";
import { TercetError } from "../../common/errors.ts";
import type { Principal } from "../../common/principal.ts";
import { type Content, totalBytes } from "../content.ts";
import type { Environment } from "../environment.ts";
import { artifactBudget, requireWithin } from "../limits.ts";
import { observe, type Probe } from "../liveness.ts";
import type { Disk } from "../storage/job-files.ts";
import type { Ledger } from "../storage/ledger.ts";
import { admit, replay, vetAdmission } from "./admission.ts";
import type { Answer, AskOptions, Authority } from "./authority.ts";
import { Custody } from "./custody.ts";
import { assignments, begin, finish, seal } from "./launcher-operations.ts";
import { purge, readArtifacts, stop, watch } from "./tenant-operations.ts";
import { pageView, recordView } from "./views.ts";

const JOBS_SCOPE = "jobs";

type Handlers = {
  [Name in OperationName]: (
    custody: Custody,
    body: RequestBody<Name>,
    contents: readonly Content[],
    signal: AbortSignal | undefined,
  ) => Promise<Answer<Name>>;
};

const bare = <Body extends ReplyBody<OperationName>>(body: Body): { body: Body; contents: [] } => ({
  body,
  contents: [],
});

const HANDLERS: Handlers = {
  admit: (custody, body, contents) => admit(custody, body, contents).then(bare),
  replay: (custody, body) => replay(custody, body).then(bare),
  record: async (custody, { job_id, principal, summary }) =>
    bare(await recordView(custody, await custody.find(job_id, principal.tenant), summary)),
  list: (custody, body) => pageView(custody, body).then(bare),
  stop: (custody, body) => stop(custody, body).then(bare),
  purge: (custody, body) => purge(custody, body).then(bare),
  watch: (custody, body, _, signal) => watch(custody, body, signal).then(bare),
  artifacts: async (custody, body) => ({ body: {}, contents: await readArtifacts(custody, body) }),
  assignments: async (custody, body, _, signal) =>
    bare({ assignments: await assignments(custody, body, signal) }),
  begin,
  report: (custody, { job_id, ...report }) =>
    custody.apply(job_id, () => ({ type: "report", ...report })).then(() => bare({})),
  seal: (custody, body, contents) => seal(custody, body, contents).then(() => bare({})),
  finish: (custody, body, contents) => finish(custody, body, contents).then(bare),
};

export interface AuthorityParts {
  readonly ledger: Ledger;
  /** The folder of job folders. Only one authority may have it open. */
  readonly disk: Disk;
  readonly probe: Probe;
  readonly limits: Limits;
  readonly environment: Environment;
}

/** The authority itself. An embedded server calls it; an isolated one puts it behind a socket. */
export class StorageAuthority implements Authority {
  readonly #custody: Custody;
  readonly #probe: Probe;

  constructor({ ledger, disk, probe, limits, environment }: AuthorityParts) {
    this.#custody = new Custody(ledger, disk, limits, environment);
    this.#probe = probe;
  }

  async ask<Name extends OperationName>(
    name: Name,
    body: RequestBody<Name>,
    { contents = [], signal }: AskOptions = {},
  ): Promise<Answer<Name>> {
    await this.vet(name, body, contents);
    return HANDLERS[name](this.#custody, body, contents, signal);
  }

  /** Refuses a request from its header alone: its principal, its attempt, and the size of its contents. */
  async vet(
    name: OperationName,
    body: RequestBody<OperationName>,
    contents: readonly Reference[],
  ): Promise<void> {
    const { limits } = this.#custody;
    if ("principal" in body) requireJobsScope(body.principal);
    if (contents.length === 0) return;
    if ("artifact_sizes" in body) return vetAdmission(limits, body, contents);
    if (!("token" in body) || (name !== "seal" && name !== "finish")) {
      throw new TercetError("invalid_message", "This message takes no content. Send it without.");
    }
    const { attempt, size_class } = await this.#custody.find(body.job_id);
    if (attempt?.token !== body.token) {
      throw new TercetError(
        "stale_attempt",
        `Job ${body.job_id} belongs to another attempt. Stop its worker.`,
        { kind: "conflict" },
      );
    }
    requireWithin(artifactBudget(limits, size_class), totalBytes(contents), "The job's artifacts");
  }

  /** Settles the jobs whose API or launcher has gone, and frees the slots whose processes have stopped. */
  async reconcile(): Promise<void> {
    for (const { job_id } of await this.#custody.ledger.active()) {
      await this.#custody
        .apply(job_id, (job) => ({ type: "reconcile", ...observe(job, this.#probe) }))
        .catch((error) => error.code === "job_not_found" || this.#custody.environment.warn(error));
    }
  }

  /** Deletes the files that a crash left behind. It is safe beside any other work. */
  async sweep(signal?: AbortSignal): Promise<void> {
    for (const jobId of await this.#custody.files.jobIds()) {
      if (signal?.aborted) return;
      await this.#custody.inTurn(jobId, () => this.#custody.tidy(jobId));
    }
  }
}

export function requireJobsScope({ scopes }: Principal): void {
  if (scopes.includes("*") || scopes.includes(JOBS_SCOPE)) return;
  throw new TercetError("missing_scope", `This key lacks the "${JOBS_SCOPE}" scope. Use one that has it.`, {
    kind: "forbidden",
  });
}
