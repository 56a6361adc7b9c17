import { Hono } from "hono";
import type { AppEnv } from "./env.ts";
import type { Api } from "./openapi/operation.ts";

export type LoadApi = () => Promise<Api>;

const loadEdgeApi: LoadApi = async () => (await import("./openapi/edge-api.ts")).EDGE_API;

/** GET `/openapi.json`: the routes that `app` has when the document is first asked for. */
export function openApiRoutes(app: Hono<AppEnv>, loadApi: LoadApi = loadEdgeApi): Hono<AppEnv> {
  let json: string | undefined;
  async function render(): Promise<string> {
    const { buildDocument } = await import("./openapi/document.ts");
    const served = new Set(app.routes.map(({ method, path }) => `${method} ${path}`));
    return JSON.stringify(buildDocument(await loadApi(), (route) => served.has(route)));
  }
  return new Hono<AppEnv>().get("/openapi.json", async (c) => {
    json ??= await render();
    return c.body(json, 200, { "content-type": "application/json" });
  });
}
