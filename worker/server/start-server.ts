import { mkdir } from "node:fs/promises";
import { isIP } from "node:net";
import { hostname as machineName } from "node:os";
import { messageOf, TercetError } from "../../core/common/errors.ts";
import type { CoherenceScorer } from "../../core/guard/scoring/coherence-scorer.ts";
import { ReviewQueue } from "../../core/guard/scoring/review-queue.ts";
import { createEdgeApp } from "../../edge/app.ts";
import { isLoopback } from "../../edge/middleware/hosts.ts";
import { fileError } from "../files/file-error.ts";

const MAX_BODY_BYTES = 32 * 2 ** 20;
const SHUTDOWN_GRACE_MS = 10_000;

export interface ServerOptions {
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly dataDir: string;
  readonly allowedHosts?: readonly string[] | undefined;
  readonly allowUnauthenticated?: boolean | undefined;
}

export interface RunningServer {
  readonly url: string;
  /** Takes no more requests, and gives those in flight ten seconds to end. */
  stop(): Promise<void>;
}

/** Listens at once, on Bun. `/v1/ready` is 503 until the scorer has loaded. */
export async function startServer(scorer: CoherenceScorer, options: ServerOptions): Promise<RunningServer> {
  const { host, dataDir, allowUnauthenticated } = options;
  if (!isLoopback(host) && !allowUnauthenticated) {
    throw new TercetError(
      "open_server",
      `On ${host}, anyone who can reach this machine could use the server, which has no keys. Listen on 127.0.0.1, or pass --allow-unauthenticated.`,
    );
  }
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((cause) => {
    throw fileError("write", dataDir, cause);
  });
  const app = createEdgeApp({
    // Without a model there is nothing to coalesce, and waiting for a batch would only add delay.
    scorer: scorer.config.tier === "lite" ? scorer : new ReviewQueue(scorer),
    cors_origins: scorer.config.cors_origins,
    maxBodyBytes: MAX_BODY_BYTES,
    acceptsHost: hostMatcher(options),
  });
  const server = listen(options, app.fetch);
  return {
    url: server.url.origin,
    async stop() {
      const deadline = setTimeout(() => server.stop(true), SHUTDOWN_GRACE_MS);
      await server.stop();
      clearTimeout(deadline);
    },
  };
}

function hostMatcher({ host, allowedHosts = [] }: ServerOptions): (hostname: string) => boolean {
  const isOpen = !isLoopback(host);
  const names = [...allowedHosts, ...(isOpen ? [host, machineName()] : [])].map((name) =>
    name.trim().toLowerCase(),
  );
  return (name) =>
    isLoopback(name) || names.includes(name) || (isOpen && isIP(name.replace(/^\[|\]$/g, "")) !== 0);
}

function listen(
  { host, port }: ServerOptions,
  fetch: (request: Request) => Response | Promise<Response>,
): Bun.Server<undefined> {
  try {
    return Bun.serve({
      hostname: host,
      port,
      development: false,
      reusePort: false,
      // Each route has its own limit, and refuses with a problem document; Bun's would answer first, with no body.
      maxRequestBodySize: Number.MAX_SAFE_INTEGER,
      fetch(request, server) {
        // A long answer on the full tier outlasts Bun's ten idle seconds.
        server.timeout(request, 0);
        return fetch(request);
      },
    });
  } catch (cause) {
    throw new TercetError(
      "cannot_listen",
      `Cannot listen on ${host}:${port} (${messageOf(cause)}). Choose another --port or --host.`,
      {
        kind: "unavailable",
        cause,
      },
    );
  }
}
