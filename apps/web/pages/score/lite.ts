// The lite tier has a worker of its own, so that it never waits behind the model.
import { TercetError } from "../../../../core/common/errors.ts";
import type { Reviewer } from "../../../../core/guard/reviewer.ts";
import { STUDIO_FILES } from "../../api/host.ts";
import { WorkerLink } from "../../scorer/worker-link.ts";
import { builtName, partMissing } from "../../shell/threads.ts";

export type Scorer = Pick<Reviewer, "review" | "verify">;

const start = (): WorkerLink => new WorkerLink(new URL(builtName("lite-thread"), STUDIO_FILES).href);

let running: WorkerLink | undefined = start();

export const LITE: Scorer = {
  review: (request, context) => ask("review", request, context?.signal),
  verify: (request, context) => ask("verify", request, context?.signal),
};

/** A worker that did not load is started again by the next call. */
async function ask<Result>(method: keyof Scorer, request: unknown, signal?: AbortSignal): Promise<Result> {
  running ??= start();
  try {
    return await running.call<Result>(method, request, signal);
  } catch (error) {
    if (!(error instanceof TercetError && error.code === "worker_failed")) throw error;
    running = undefined;
    throw partMissing();
  }
}
