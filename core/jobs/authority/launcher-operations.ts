// What a launcher does. It is told the whole of what it should be running each time it asks, so a lost
// or repeated reply costs nothing.
import type { Job } from "../../../schemas/jobs/job.ts";
import type { Assignment, ReplyBody, RequestBody } from "../../../schemas/jobs/operations.ts";
import { canonicalJson, sha256HexSync } from "../../common/digest.ts";
import { type Content, referenceTo } from "../content.ts";
import { isSameProcess } from "../liveness.ts";
import { hasEnded, transition } from "../state-machine.ts";
import type { Answer } from "./authority.ts";
import { type Custody, DISPATCH } from "./custody.ts";

export function assignments(
  custody: Custody,
  request: RequestBody<"assignments">,
  signal: AbortSignal | undefined,
): Promise<Assignment[]> {
  const { launcher, slots, known } = request;
  custody.workerArtifactBytes = request.max_artifact_bytes;
  const isAssigned = ({ attempt, status }: Job): boolean =>
    attempt !== null && isSameProcess(attempt.launcher, launcher) && !hasEnded(status);

  async function look(): Promise<Assignment[]> {
    const active = await custody.ledger.active();
    const assigned = active.filter(isAssigned);
    for (const { job_id } of active.filter(({ status }) => status === "pending")) {
      if (assigned.length >= slots || signal?.aborted) break;
      const token = custody.environment.newId();
      // A claim that cannot be written must not keep the launcher from hearing of a stop.
      const job = await custody
        .apply(job_id, () => ({ type: "claim", token, launcher }))
        .catch(custody.environment.warn);
      if (job && isAssigned(job)) assigned.push(job);
    }
    return assigned.map(({ job_id, attempt, stop_requested }) => ({
      job_id,
      token: attempt!.token,
      begun: attempt!.worker !== null,
      stop: stop_requested,
    }));
  }
  const gist = (all: Assignment[]): string =>
    String(all.map(({ job_id, stop }) => `${job_id} ${stop}`).sort());
  return custody.changes.lookForNews(DISPATCH, look, (seen) => !known || gist(seen) !== gist(known), signal);
}

export async function begin(
  custody: Custody,
  { job_id, token, worker }: RequestBody<"begin">,
): Promise<Answer<"begin">> {
  const trigger = { type: "begin", token, worker } as const;
  await custody.apply(job_id, () => trigger);
  return custody.inTurn(job_id, async () => {
    // Tried once more, as the job may have ended in between, and lost its seeds.
    const { job } = transition(await custody.find(job_id), trigger, custody.environment.now());
    const declaration = await custody.declarationOf(job);
    const seeds = await custody.files.load(job_id, job.seeds);
    const { kind, size_class, config } = job;
    return { body: { kind, size_class, config }, contents: declaration ? [declaration, ...seeds] : seeds };
  });
}

export async function seal(
  custody: Custody,
  { job_id, ...sealed }: RequestBody<"seal">,
  contents: readonly Content[],
): Promise<void> {
  await custody.apply(
    job_id,
    () => ({ type: "seal", ...sealed, artifacts: contents.map(referenceTo) }),
    contents,
  );
}

export async function finish(
  custody: Custody,
  { job_id, token, outcome }: RequestBody<"finish">,
  contents: readonly Content[],
): Promise<ReplyBody<"finish">> {
  const artifacts = contents.map(referenceTo);
  const digest = sha256HexSync(canonicalJson({ outcome, artifacts }));
  const job = await custody.apply(
    job_id,
    () => ({ type: "finish", token, digest, outcome, artifacts }),
    contents,
  );
  return { status: job.status, artifacts: job.artifacts };
}
