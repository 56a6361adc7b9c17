import { upgradeWebSocket } from "hono/bun";
import type { CoherenceScorer } from "../../core/guard/scoring/coherence-scorer.ts";
import { ReviewQueue } from "../../core/guard/scoring/review-queue.ts";
import { createEdgeApp } from "../../edge/app.ts";
import { claimRoutes } from "../../edge/claim-routes.ts";
import { jobRoutes } from "../jobs/api/job-routes.ts";
import type { JobSystem } from "../jobs/job-system.ts";
import { openKeyStore } from "../keys/sqlite-keys.ts";
import { openDatabase } from "../storage/open-database.ts";
import { studioSource } from "../studio/studio-source.ts";
import { hostMatcher, type ListenOptions, listen, type RunningServer, refuseOpenServer } from "./listen.ts";

const MAX_BODY_BYTES = 32 * 2 ** 20;

export interface ServerOptions extends ListenOptions {
  readonly dataDir: string;
  readonly jobs: JobSystem;
  /** False serves the API alone. */
  readonly studio?: boolean | undefined;
}

/** Listens at once, on Bun. `/v1/ready` is 503 until the scorer has loaded. */
export async function startServer(scorer: CoherenceScorer, options: ServerOptions): Promise<RunningServer> {
  const keys = openKeyStore(openDatabase(options.dataDir));
  if (!(await keys.isRequired())) refuseOpenServer(options);
  const app = createEdgeApp({
    // Without a model there is nothing to coalesce, and waiting for a batch would only add delay.
    scorer: scorer.config.tier === "lite" ? scorer : new ReviewQueue(scorer),
    cors_origins: scorer.config.cors_origins,
    maxBodyBytes: MAX_BODY_BYTES,
    keys,
    acceptsHost: hostMatcher(options),
    upgradeWebSocket,
    studio: options.studio === false ? undefined : studioSource(),
  });
  app.route("/v1", claimRoutes(MAX_BODY_BYTES));
  app.route(
    "/api",
    jobRoutes(options.jobs, () => scorer.config),
  );
  return listen(options, app.fetch);
}
