import type { ProcessIdentity } from "../../../schemas/jobs/fields.ts";
import type { Assignment, RequestBody } from "../../../schemas/jobs/operations.ts";
import { Supervision, type SupervisionParts } from "./supervision.ts";
import type { Halt } from "./worker-host.ts";

const RETRY_MS = 250;
const CANCELLED: Halt = { status: "cancelled", error: null };
const SHUT_DOWN: Halt = {
  status: "interrupted",
  error: {
    code: "interrupted",
    detail:
      "The server was shut down while this job ran. Resume it from what it had sealed, or start it again.",
  },
};

export interface LauncherParts extends SupervisionParts {
  readonly identity: ProcessIdentity;
  /** How many jobs may compute at once. */
  readonly slots: number;
  readonly maxArtifactBytes: number;
}

/** Keeps the running workers equal to what the authority has assigned, until `closing` aborts and all have ended. */
export async function runLauncher(parts: LauncherParts): Promise<void> {
  const { authority, environment, closing, identity, slots, maxArtifactBytes } = parts;
  const supervised = new Map<string, Supervision>();
  let known: Assignment[] | null = null;

  function follow(assignments: readonly Assignment[]): void {
    for (const assignment of assignments) {
      const { job_id, begun, stop } = assignment;
      // One that has begun and is not here has just been finished.
      if (!begun && !supervised.has(job_id)) {
        const supervision = new Supervision(assignment, parts);
        supervised.set(job_id, supervision);
        void supervision.settled.then(() => supervised.delete(job_id));
      }
      if (stop) supervised.get(job_id)?.halt(CANCELLED);
    }
    // The authority has ended these without us, as when the API that owned them died.
    for (const [jobId, supervision] of supervised) {
      if (!assignments.some(({ job_id }) => job_id === jobId)) supervision.halt(SHUT_DOWN);
    }
  }

  for (let isCutOff = false; !closing.aborted; ) {
    try {
      const request: RequestBody<"assignments"> = {
        launcher: identity,
        slots,
        max_artifact_bytes: maxArtifactBytes,
        known,
      };
      known = (await authority.ask("assignments", request, { signal: closing })).body.assignments;
      follow(known);
      isCutOff = false;
    } catch (error) {
      if (!isCutOff && !closing.aborted) environment.warn(error);
      isCutOff = true;
      await environment.sleep(RETRY_MS, closing);
    }
  }
  follow([]);
  await Promise.all([...supervised.values()].map(({ settled }) => settled));
}
