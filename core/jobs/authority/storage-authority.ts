import type { Reference } from "../../../schemas/jobs/fields.ts";
import type { OperationName, ReplyBody, RequestBody } from "../../../schemas/jobs/operations.ts";
import { TercetError } from "../../common/errors.ts";
import type { Principal } from "../../common/principal.ts";
import { type Content, totalBytes } from "../content.ts";
import { artifactBudget, limitsAlone, requireWithin } from "../limits.ts";
import type { Probe } from "../liveness.ts";
import { admit, replay, vetAdmission } from "./admission.ts";
import type { Answer, AskOptions, Authority } from "./authority.ts";
import { type AuthorityParts, Custody } from "./custody.ts";
import { assignments, begin, finish, seal } from "./launcher-operations.ts";
import { reconcile } from "./reconciliation.ts";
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
  terms: async ({ limits, cluster }) =>
    bare({
      limits: limitsAlone(limits),
      lease_ms: cluster?.leaseMs ?? null,
      has_queue: Boolean(cluster?.wake),
    }),
  admit: (custody, body, contents) => admit(custody, body, contents).then(bare),
  replay: (custody, body) => replay(custody, body).then(bare),
  record: async (custody, { job_id, principal, summary }) =>
    bare(await recordView(custody, await custody.find(job_id, principal.tenant), summary)),
  list: (custody, body) => pageView(custody, body).then(bare),
  stop: (custody, body) => stop(custody, body).then(bare),
  purge: (custody, body) => purge(custody, body).then(bare),
  watch: (custody, body, _, signal) => watch(custody, body, signal).then(bare),
  artifacts: async (custody, body) => ({ body: {}, contents: await readArtifacts(custody, body) }),
  launchers: async ({ roster }) => bare({ launchers: roster.alive() }),
  async renew({ roster }, report) {
    roster.hear(report);
    return bare({});
  },
  assignments: async (custody, body, _, signal) =>
    bare({ assignments: await assignments(custody, body, signal) }),
  begin,
  report: (custody, { job_id, ...report }) =>
    custody.apply(job_id, () => ({ type: "report", ...report })).then(() => bare({})),
  seal: (custody, body, contents) => seal(custody, body, contents).then(() => bare({})),
  finish: (custody, body, contents) => finish(custody, body, contents).then(bare),
  reaped: (custody, { job_id, token }) =>
    custody.apply(job_id, () => ({ type: "reaped", token })).then(() => bare({})),
};

/** The authority itself. An embedded server calls it; an isolated one puts it behind a socket. */
export class StorageAuthority implements Authority {
  readonly #custody: Custody;
  readonly #probe: Probe;

  constructor(parts: AuthorityParts) {
    this.#custody = new Custody(parts);
    this.#probe = parts.probe;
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
  reconcile(): Promise<void> {
    return reconcile(this.#custody, this.#probe);
  }

  /**
   * Deletes the files that a crash left behind. It is safe beside any other work. With `keepsUnknown`, the
   * folder of a job that the ledger lacks is left alone.
   */
  async sweep({
    signal,
    keepsUnknown = false,
  }: {
    signal?: AbortSignal;
    keepsUnknown?: boolean;
  } = {}): Promise<void> {
    for (const jobId of await this.#custody.files.jobIds()) {
      if (signal?.aborted) return;
      if (keepsUnknown && !(await this.#custody.ledger.read(jobId))) continue;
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
