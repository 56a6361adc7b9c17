import { STUDIO_FILES } from "../api/host.ts";

/** The build bundles each `*-thread.ts` by itself, and lists the results here. */
declare const THREAD_SCRIPTS: Record<string, string>;

/** Starts the web worker whose source is `<name>.ts`. */
export function startThread(name: `${string}-thread`): Worker {
  return new Worker(new URL(THREAD_SCRIPTS[name]!, STUDIO_FILES), { type: "module" });
}
