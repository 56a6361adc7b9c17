// Whether a process of the past still runs. A probe only ever looks: a stored number may belong to a
// stranger by now, so nothing is killed on the strength of one.
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import type { Liveness, Probe } from "../../../core/jobs/liveness.ts";
import type { ProcessIdentity } from "../../../schemas/jobs/fields.ts";
import { PROCESSES } from "./process-table.ts";

const HERE = {
  host: hostname(),
  boot: orBlank(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()),
  namespace: orBlank(() => readlinkSync("/proc/self/ns/pid")),
};

/** The identity of this process, or of a child that has not been waited for. */
export function identityOf(pid: number): ProcessIdentity {
  return { ...HERE, pid, started: PROCESSES.find(pid)?.started ?? "" };
}

export const LOCAL_PROBE: Probe = {
  process(identity) {
    const entry = PROCESSES.find(identity.pid);
    const unseen = (): Liveness => (isInUse(identity.pid) ? "unknown" : "gone");
    return (
      judgeByPlace(identity) ??
      (entry ? (entry.started === identity.started && !entry.isZombie ? "alive" : "gone") : unseen())
    );
  },
  group(leader) {
    const byPlace = judgeByPlace(leader);
    if (byPlace) return byPlace;
    // A number is not given out again while a group still bears it.
    const isReused = (PROCESSES.find(leader.pid)?.started ?? leader.started) !== leader.started;
    if (isReused || !isInUse(-leader.pid)) return "gone";
    const members = PROCESSES.group(leader.pid);
    if (members.length === 0) return isInUse(-leader.pid) ? "unknown" : "gone";
    return members.every(({ isZombie }) => isZombie) ? "gone" : "alive";
  },
};

/**
 * For a process that is its data directory's API, authority and launcher in one. It holds the folder's
 * lock, which proves that every earlier one has gone, and its workers' guards have fired, even where
 * that was in another container.
 */
export const SOLE_SERVER_PROBE: Probe = {
  process: (identity) =>
    identity.pid === process.pid && LOCAL_PROBE.process(identity) === "alive" ? "alive" : "gone",
  group: (leader) => (judgeByPlace(leader) ? "gone" : LOCAL_PROBE.group(leader)),
};

/** Undefined where the process's number means something here. */
function judgeByPlace({ host, boot, namespace }: ProcessIdentity): Liveness | undefined {
  if (boot !== HERE.boot) return host === HERE.host && boot && HERE.boot ? "gone" : "unknown";
  return namespace === HERE.namespace ? undefined : "unknown";
}

/** Signal 0 sends nothing, and knows of the processes that /proc hides from other users. */
function isInUse(pidOrGroup: number): boolean {
  try {
    return process.kill(pidOrGroup, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

function orBlank(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}
