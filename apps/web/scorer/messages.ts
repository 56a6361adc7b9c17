import type { ErrorKind } from "../../../core/common/errors.ts";
import type { ConfigOptions } from "../../../core/guard/config/resolve-config.ts";
import type { OnProgress } from "../../../core/guard/scoring/engine.ts";

export type Method = "load" | "review" | "verify" | "reviewBatch";

/** From the page to its web worker. `settings` comes first, and once. */
export type Call =
  | { readonly settings: ConfigOptions }
  | { readonly id: number; readonly method: Method; readonly input?: unknown }
  | { readonly abort: number };

export type Reply =
  | { readonly id: number; readonly result: unknown }
  | { readonly id: number; readonly error: { message: string; code?: string; kind?: ErrorKind } }
  | { readonly progress: Parameters<OnProgress>[0] };
