// The lite tier has a worker of its own, so that it never waits behind the model.
import { TercetError } from "../../../../core/common/errors.ts";
import type { Reviewer } from "../../../../core/guard/reviewer.ts";
import { STUDIO_FILES } from "../../api/host.ts";
import { BrowserScorer } from "../../scorer/browser-scorer.ts";
import { builtName, partMissing } from "../../shell/threads.ts";

export type Scorer = Pick<Reviewer, "review" | "verify">;

const start = (): Scorer => new BrowserScorer({ assets: STUDIO_FILES }, builtName("lite-thread"));

let running: Scorer | undefined = start();

export const LITE: Scorer = {
  review: (request, context) => ask((scorer) => scorer.review(request, context)),
  verify: (request, context) => ask((scorer) => scorer.verify(request, context)),
};

/** A worker that did not load is started again by the next call. */
async function ask<Result>(call: (scorer: Scorer) => Promise<Result>): Promise<Result> {
  running ??= start();
  try {
    return await call(running);
  } catch (error) {
    if (!(error instanceof TercetError && error.code === "worker_failed")) throw error;
    running = undefined;
    throw partMissing();
  }
}
