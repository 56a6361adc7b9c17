export { createEdgeApp, type EdgeAppOptions } from "../../edge/app.ts";
export type { AppEnv } from "../../edge/env.ts";
export { createProxyApp, DirectorGuard, type DirectorGuardOptions, type ProxyOptions } from "./streams.ts";
