import { mkdir } from "node:fs/promises";
import { upgradeWebSocket } from "hono/bun";
import type { CoherenceScorer } from "../../core/guard/scoring/coherence-scorer.ts";
import { ReviewQueue } from "../../core/guard/scoring/review-queue.ts";
import { createEdgeApp } from "../../edge/app.ts";
import { fileError } from "../files/file-error.ts";
import { hostMatcher, type ListenOptions, listen, type RunningServer, refuseOpenServer } from "./listen.ts";

const MAX_BODY_BYTES = 32 * 2 ** 20;

export interface ServerOptions extends ListenOptions {
  readonly dataDir: string;
}

/** Listens at once, on Bun. `/v1/ready` is 503 until the scorer has loaded. */
export async function startServer(scorer: CoherenceScorer, options: ServerOptions): Promise<RunningServer> {
  const { dataDir } = options;
  refuseOpenServer(options);
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((cause) => {
    throw fileError("write", dataDir, cause);
  });
  const app = createEdgeApp({
    // Without a model there is nothing to coalesce, and waiting for a batch would only add delay.
    scorer: scorer.config.tier === "lite" ? scorer : new ReviewQueue(scorer),
    cors_origins: scorer.config.cors_origins,
    maxBodyBytes: MAX_BODY_BYTES,
    acceptsHost: hostMatcher(options),
    upgradeWebSocket,
  });
  return listen(options, app.fetch);
}
