// What the authority does unasked: it settles jobs by what has become of their processes, and sees that
// pending ones are heard of.
import type { Job } from "../../../schemas/jobs/job.ts";
import type { Liveness, Probe } from "../liveness.ts";
import { hasEnded, type Trigger, transition } from "../state-machine.ts";
import type { Custody } from "./custody.ts";
import { canTake, needsOf, whyUnplaced } from "./placement.ts";

export async function reconcile(custody: Custody, probe: Probe): Promise<void> {
  const { environment, roster, cluster } = custody;
  async function settle(job: Job, triggerFor: (job: Job) => Trigger): Promise<Job | undefined> {
    if (transition(job, triggerFor(job), environment.now()).job === job) return job;
    return custody
      .apply(job.job_id, triggerFor)
      .catch((error) => void (error.code === "job_not_found" || environment.warn(error)));
  }

  const pending: Job[] = [];
  for (const listed of await custody.ledger.active()) {
    const job = await settle(listed, (latest) => observe(custody, probe, latest));
    if (job?.status === "pending") pending.push(job);
  }
  await custody.tidyDue();
  if (!cluster) return;
  const launchers = roster.alive();
  for (const job of pending)
    await settle(job, () => ({ type: "wait", reason: whyUnplaced(launchers, needsOf(job)) }));
  await wakeLaunchers(custody, pending);
}

/** Sends a wake-up for each job that a launcher on the queue has room for. A lost one is sent again next time. */
export async function wakeLaunchers({ roster, cluster }: Custody, pending: readonly Job[]): Promise<void> {
  const rooms = roster
    .alive()
    .filter(({ offer }) => offer?.uses_queue)
    .map((launcher) => ({ launcher, free: launcher.slots - launcher.running }));
  for (const job of pending) {
    const needs = needsOf(job);
    const room = rooms.find(({ launcher, free }) => free > 0 && canTake(launcher, needs));
    if (!room) continue;
    room.free--;
    await cluster?.wake?.(job.job_id, needs);
  }
}

function observe({ roster, cluster }: Custody, probe: Probe, job: Job): Trigger {
  const { attempt } = job;
  // In a cluster any replica can serve a job, which therefore outlives the one that admitted it.
  const owner = cluster ? "alive" : probe.process(job.owner);
  const launcher = attempt ? roster.liveness(attempt.launcher, attempt.lease_ms) : "alive";
  const isLeased = attempt?.lease_ms !== undefined;
  const hasBegun = Boolean(attempt?.worker);
  if (isLeased && launcher !== "alive" && !hasBegun && !hasEnded(job.status)) return { type: "release" };

  const seen = [owner, launcher];
  const supervisors = seen.includes("gone") ? "gone" : seen.includes("unknown") ? "unknown" : "alive";
  // A process that was never recorded was never given work, and now never can be.
  const worker: Liveness = !attempt?.worker ? "gone" : isLeased ? launcher : probe.group(attempt.worker);
  return { type: "reconcile", supervisors, worker };
}
