// Cloudflare Workers: `wrangler deploy`. Settings are `SVC_GUARD_<FIELD>` variables and secrets.
import { upgradeWebSocket } from "hono/cloudflare-workers";
import type { Environment } from "../../core/guard/config/environment.ts";
import { resolveConfig } from "../../core/guard/config/resolve-config.ts";
import { createEdgeApp } from "../app.ts";

let app: ReturnType<typeof createEdgeApp> | undefined;

export default {
  fetch(request: Request, env: Environment): Response | Promise<Response> {
    app ??= createEdgeApp({ ...resolveConfig({}, { env }), upgradeWebSocket });
    return app.fetch(request, env);
  },
};
