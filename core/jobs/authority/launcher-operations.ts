// What a launcher does. It is told the whole of what it should be running each time it asks, so a lost
// or repeated reply costs nothing.
import type { Job } from "../../../schemas/jobs/job.ts";
import type { Assignment, ReplyBody, RequestBody } from "../../../schemas/jobs/operations.ts";
import { canonicalJson, sha256HexSync } from "../../common/digest.ts";
import { type Content, referenceTo } from "../content.ts";
import { isSameProcess, keyOf } from "../liveness.ts";
import { hasEnded, transition } from "../state-machine.ts";
import type { Answer } from "./authority.ts";
import { type Custody, DISPATCH } from "./custody.ts";
import { canTake, needsOf } from "./placement.ts";

export function assignments(
  custody: Custody,
  request: RequestBody<"assignments">,
  signal: AbortSignal | undefined,
): Promise<Assignment[]> {
  const { launcher, slots, offer, known } = request;
  const state = custody.roster.hear(request);
  const key = keyOf(launcher);
  const isAssigned = ({ attempt, status }: Job): boolean =>
    attempt !== null && isSameProcess(attempt.launcher, launcher) && !hasEnded(status);

  async function look(): Promise<Assignment[]> {
    const active = await custody.ledger.active();
    const assigned = active.filter(isAssigned);
    // The connection of a launcher that has gone silent can stay open.
    const isSilent = offer && custody.roster.liveness(launcher, offer.lease_ms) !== "alive";
    for (const pending of active.filter(({ status }) => status === "pending")) {
      if (assigned.length >= slots || signal?.aborted || isSilent) break;
      if (!canTake(request, needsOf(pending))) continue;
      const token = custody.environment.newId();
      // A claim that cannot be written must not keep the launcher from hearing of a stop.
      const job = await custody
        .apply(pending.job_id, () => ({ type: "claim", token, launcher, leaseMs: offer?.lease_ms }))
        .catch(custody.environment.warn);
      if (job && isAssigned(job)) assigned.push(job);
    }
    state.running = assigned.length;
    return assigned.map(({ job_id, attempt, stop_requested }) => ({
      job_id,
      token: attempt!.token,
      begun: attempt!.worker !== null,
      stop: stop_requested,
    }));
  }
  const gist = (all: Assignment[]): string => String(all.map(({ token, stop }) => `${token} ${stop}`).sort());
  return custody.changes.lookForNews(
    // A launcher on the queue waits here only for news of its own jobs, so a new job wakes one and not all.
    offer?.uses_queue ? key : DISPATCH,
    // Two requests of one launcher must not both fill its last slot.
    () => custody.inTurn(key, look),
    (seen) => !known || gist(seen) !== gist(known),
    signal,
  );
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
