export { createEdgeApp, type EdgeAppOptions } from "../../edge/app.ts";
export type { EdgeParts } from "../../edge/app-from-env.ts";
export { createWorker, type EdgeWorker } from "../../edge/create-worker.ts";
export type { AppEnv } from "../../edge/env.ts";
export { createProxyApp, DirectorGuard, type DirectorGuardOptions, type ProxyOptions } from "./streams.ts";
