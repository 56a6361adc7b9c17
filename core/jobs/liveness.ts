import type { ProcessIdentity } from "../../schemas/jobs/fields.ts";
import type { Job } from "../../schemas/jobs/job.ts";

/** `gone` needs proof. Whatever cannot be seen is `unknown`. */
export type Liveness = "alive" | "gone" | "unknown";

export interface Probe {
  process(identity: ProcessIdentity): Liveness;
  /** Whether any process is left of the group that this one led. */
  group(leader: ProcessIdentity): Liveness;
}

export function isSameProcess(a: ProcessIdentity, b: ProcessIdentity): boolean {
  return (["pid", "started", "boot", "namespace", "host"] as const).every((field) => a[field] === b[field]);
}

/** Probes the processes that a job depends on, and its own. */
export function observe({ owner, attempt }: Job, probe: Probe): { supervisors: Liveness; worker: Liveness } {
  const seen = [owner, ...(attempt ? [attempt.launcher] : [])].map((identity) => probe.process(identity));
  return {
    supervisors: seen.includes("gone") ? "gone" : seen.includes("unknown") ? "unknown" : "alive",
    // A process that was never recorded was never given work, and now never can be.
    worker: attempt?.worker ? probe.group(attempt.worker) : "gone",
  };
}
