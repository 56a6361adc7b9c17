import { TercetError } from "../../../core/common/errors.ts";
import type { Session } from "../../../core/models/runtime/session.ts";
import type { SessionRequest } from "./open-session.ts";
import type { Runtime } from "./runtimes.ts";
import { openThreadedSession } from "./threaded-session.ts";

/** Loads a graph on the first of these runtimes that starts, and says which that was. */
export async function openFirstSession(
  graph: SessionRequest["graph"],
  [runtime, ...others]: readonly Runtime[],
  threads: number,
): Promise<{ session: Session; runtime: Runtime }> {
  try {
    return { session: await openThreadedSession({ graph, runtime: runtime!, threads }), runtime: runtime! };
  } catch (error) {
    const didNotStart = error instanceof TercetError && error.code === "runtime_unavailable";
    if (!didNotStart || others.length === 0) throw error;
    return openFirstSession(graph, others, threads);
  }
}
