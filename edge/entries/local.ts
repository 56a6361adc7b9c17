import type { UpgradeWebSocket } from "hono/ws";
import type { Environment } from "../../core/guard/config/environment.ts";
import { resolveConfig } from "../../core/guard/config/resolve-config.ts";
import { createEdgeApp } from "../app.ts";
import { isLoopback } from "../middleware/hosts.ts";

const DEFAULT_PORT = 8787;

interface LocalServer {
  readonly hostname: string;
  readonly port: number;
  fetch(request: Request, server: object): Response | Promise<Response>;
}

/** The app on loopback, in the form that both `Bun.serve` and `Deno.serve` take. */
export function localServer(env: Environment, upgradeWebSocket: UpgradeWebSocket): LocalServer {
  const app = createEdgeApp({ ...resolveConfig({}, { env }), acceptsHost: isLoopback, upgradeWebSocket });
  return {
    hostname: "127.0.0.1",
    port: Number(env.PORT ?? DEFAULT_PORT),
    fetch: app.fetch,
  };
}
