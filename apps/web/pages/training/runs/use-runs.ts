import { hasEnded } from "../../../../../core/jobs/state-machine.ts";
import { type Listing, usePages } from "../../../api/pages.ts";
import { useRefresh } from "../../../api/refresh.ts";
import { type Run, SUMMARY } from "./run.ts";

const REFRESH_MS = { active: 2000, idle: 15_000 };

export type Runs = Listing<{ jobs: Run[]; next_cursor: string | null }>;

/** The tenant's runs, newest first, kept up to date. */
export function useRuns(): Runs {
  const runs: Runs = usePages("/api/training/jobs", SUMMARY);
  const isActive = runs.data?.some(({ jobs }) => jobs.some(({ status }) => !hasEnded(status)));
  useRefresh(runs, isActive ? REFRESH_MS.active : REFRESH_MS.idle);
  return runs;
}
