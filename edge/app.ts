import { Hono } from "hono";
import type { UpgradeWebSocket } from "hono/ws";
import { TercetError } from "../core/common/errors.ts";
import type { Generate } from "../core/guard/clients/chat-provider.ts";
import { CoherenceAgent } from "../core/guard/clients/coherence-agent.ts";
import { resolveConfig } from "../core/guard/config/resolve-config.ts";
import { EscalatingScorer } from "../core/guard/escalation/escalating-scorer.ts";
import type { WorkerOptions } from "../core/guard/escalation/worker-link.ts";
import type { Reviewer } from "../core/guard/reviewer.ts";
import { CoherenceScorer, type ScorerOptions } from "../core/guard/scoring/coherence-scorer.ts";
import type { GuardRuntime } from "../core/guard/scoring/engine.ts";
import { setUpGuard } from "../core/guard/streaming/guard-setup.ts";
import type { AppEnv } from "./env.ts";
import { guardRoutes } from "./guard-routes.ts";
import { type KeyRing, keyRingOf, NO_KEYS } from "./keys/key-ring.ts";
import { authenticate, withoutKeys } from "./middleware/authenticate.ts";
import { limitBodies } from "./middleware/body-limit.ts";
import { refuseForeignHost } from "./middleware/hosts.ts";
import { allowOrigins, originMatcher, refuseForeignOrigin } from "./middleware/origins.ts";
import { requestId } from "./middleware/request-id.ts";
import { noRoute } from "./no-route.ts";
import { type Loadable, probeRoutes } from "./probe-routes.ts";
import { problemResponse } from "./problem.ts";
import { processRoutes } from "./process-routes.ts";
import { registerRoutes } from "./register-routes.ts";
import { safetyRoutes } from "./safety-routes.ts";
import { streamRoutes } from "./stream-routes.ts";

/** What a 128 MB isolate can index when it holds no model. */
const DEFAULT_MAX_BODY_BYTES = 4 * 2 ** 20;

export interface EdgeAppOptions extends ScorerOptions {
  /** Serves reviews, in place of a scorer made from the other options. */
  scorer?: (Reviewer & Loadable) | undefined;
  /** For the review routes. Defaults to 4 MiB; a lower limit binds every route. */
  maxBodyBytes?: number | undefined;
  /** The output of `tercet keys export`. With it, every route but the probes needs a key. */
  keys?: string | KeyRing | undefined;
  /** A `tercet serve` that gets the unsure claims, and the requests without a source. */
  worker?: WorkerOptions | undefined;
  /** The names that the app answers to while it has no keys. Defaults to all. */
  acceptsHost?: ((hostname: string) => boolean) | undefined;
  /** The runtime's adapter from Hono, which `/v1/stream` needs. */
  upgradeWebSocket?: UpgradeWebSocket | undefined;
  /** Writes the answers of `/v1/process`, in place of the provider that `llm_url` names. */
  generate?: Generate | undefined;
}

/**
 * The stateless HTTP app: the guard's and the register's routes under `/v1`, on any runtime.
 *
 * @example
 * export default createEdgeApp({ profile: "finance", cors_origins: "https://app.example.com" });
 */
export function createEdgeApp(options: EdgeAppOptions = {}, runtime?: GuardRuntime): Hono<AppEnv> {
  const {
    scorer: given,
    maxBodyBytes = DEFAULT_MAX_BODY_BYTES,
    keys: givenKeys = NO_KEYS,
    worker,
    acceptsHost,
    upgradeWebSocket,
    generate,
    ...scorerOptions
  } = options;
  const { retriever, nli, onProgress, ...settings } = scorerOptions;
  const { cors_origins } = resolveConfig(settings, runtime);
  if (given && worker)
    throw new TercetError(
      "invalid_config",
      `"worker" would have no effect beside "scorer". Give the scorer's options instead.`,
    );
  const scorer = worker
    ? new EscalatingScorer(worker, scorerOptions, runtime)
    : (given ?? new CoherenceScorer(scorerOptions, runtime));
  const keys = typeof givenKeys === "string" ? keyRingOf(givenKeys) : givenKeys;
  const isAllowedOrigin = originMatcher(cors_origins);

  const app = new Hono<AppEnv>();
  app.onError((error, c) =>
    c.req.raw.signal.aborted ? new Response(null, { status: 499 }) : problemResponse(error),
  );
  app.notFound(noRoute(app));
  app.use(requestId());
  if (acceptsHost) app.use(withoutKeys(keys, refuseForeignHost(acceptsHost)));
  app.use(withoutKeys(keys, refuseForeignOrigin(isAllowedOrigin)));
  if (cors_origins.trim() !== "") app.use(allowOrigins(isAllowedOrigin));
  app.use(authenticate(keys));
  if (maxBodyBytes < DEFAULT_MAX_BODY_BYTES) app.use(limitBodies(maxBodyBytes));

  app.route("/v1", probeRoutes(scorer));
  app.route("/v1", guardRoutes(scorer, maxBodyBytes));
  app.route("/v1", processRoutes(new CoherenceAgent({ scorer, generate }), maxBodyBytes));
  app.route("/v1", streamRoutes(setUpGuard({ scorer }), upgradeWebSocket, maxBodyBytes));
  app.route("/v1", safetyRoutes());
  app.route("/v1/register", registerRoutes());
  return app;
}
