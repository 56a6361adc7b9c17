// The launchers that the authority has heard from. One on another host cannot be probed, so it holds a lease:
//
//   last heard ──── alive ────┬──── unknown ────┬─ margin ─┬──── gone
//                       a few renewals      the lease
//
// The launcher counts its lease from when it sent a renewal, which is earlier than when that was heard. At
// its end the launcher stops its workers, and the guard in each group kills it even if the launcher hangs.
// So silence past the margin proves that they have stopped, provided that clocks run at about one rate.
//
// None of this is stored. After a restart each lease counts from then, which errs on the safe side.
import type { LauncherReport, LauncherState } from "../../../schemas/jobs/cluster.ts";
import type { ProcessIdentity } from "../../../schemas/jobs/fields.ts";
import { TercetError } from "../../common/errors.ts";
import type { Environment } from "../environment.ts";
import { keyOf, type Liveness, type Probe } from "../liveness.ts";

const MOST_LAUNCHERS = 1000;
const LONGEST_TRUSTED_SILENCE_MS = 10_000;
/** For a guard's whole seconds, and for its signal to land. */
const MARGIN_MS = 4000;
const CLOCK_DRIFT = 1.05;

export class Roster {
  readonly #environment: Environment;
  readonly #probe: Probe;
  readonly #openedAt: number;
  readonly #members = new Map<string, { state: LauncherState; heardAt: number }>();

  constructor(environment: Environment, probe: Probe) {
    this.#environment = environment;
    this.#probe = probe;
    this.#openedAt = environment.elapsed();
  }

  /** Renews a launcher's lease, and returns its entry. */
  hear({ launcher, slots, max_artifact_bytes, offer }: LauncherReport): LauncherState {
    const key = keyOf(launcher);
    const known = this.#members.get(key)?.state;
    if (!known) this.#makeRoom();
    const state = Object.assign(known ?? { running: 0 }, { launcher, slots, max_artifact_bytes, offer });
    this.#members.set(key, { state, heardAt: this.#environment.elapsed() });
    return state;
  }

  /** @param leaseMs Undefined for a launcher on this machine. */
  liveness(launcher: ProcessIdentity, leaseMs: number | undefined): Liveness {
    if (leaseMs === undefined) return this.#probe.process(launcher);
    const heardAt = this.#members.get(keyOf(launcher))?.heardAt;
    const silence = this.#environment.elapsed() - (heardAt ?? this.#openedAt);
    if (silence > CLOCK_DRIFT * leaseMs + MARGIN_MS) return "gone";
    const isTrusted = heardAt !== undefined && silence <= Math.min(leaseMs / 2, LONGEST_TRUSTED_SILENCE_MS);
    return isTrusted ? "alive" : "unknown";
  }

  alive(): LauncherState[] {
    return [...this.#members.values()]
      .map(({ state }) => state)
      .filter(({ launcher, offer }) => this.liveness(launcher, offer?.lease_ms) === "alive");
  }

  /** The largest artifact that a launcher has declared it takes. With none about, there is no limit yet. */
  mostArtifactBytes(): number {
    const limits = this.alive().map(({ max_artifact_bytes }) => max_artifact_bytes);
    return limits.length > 0 ? Math.max(...limits) : Number.POSITIVE_INFINITY;
  }

  #makeRoom(): void {
    for (const [key, { state }] of this.#members)
      if (this.liveness(state.launcher, state.offer?.lease_ms) === "gone") this.#members.delete(key);
    if (this.#members.size < MOST_LAUNCHERS) return;
    throw new TercetError(
      "too_many_launchers",
      `The authority is at its limit of ${MOST_LAUNCHERS} launchers. Stop one, and wait for its lease to end.`,
      { kind: "unavailable" },
    );
  }
}
