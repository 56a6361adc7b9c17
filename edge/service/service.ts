// What HTTP, the WebSocket and gRPC have in common. A transport describes what arrived, and makes a
// `ServiceCall` of it; the call checks the key, applies the tenant's policy and rate, has the work done,
// and reports each decision and its own end. No transport holds a scorer, so none can skip a step.
import type { Generate } from "../../core/guard/clients/chat-provider.ts";
import type { RateLimiter } from "../../core/guard/tenants/rate-limiter.ts";
import type { Shares } from "../../core/guard/tenants/shares.ts";
import type { Tenants } from "../../core/guard/tenants/tenant-guard.ts";
import type { AuditRecord } from "../../schemas/guard/audit.ts";
import type { HeaderReader } from "../keys/identify.ts";
import type { KeyRing } from "../keys/key-ring.ts";

export interface GuardService {
  readonly keys: KeyRing;
  readonly tenants: Tenants;
  readonly limiter: RateLimiter;
  /** The bytes that calls may hold between them. */
  readonly memory?: Shares | undefined;
  /** Aborts when the server begins to stop. */
  readonly closing?: AbortSignal | undefined;
  /** Writes the answers of `process`, in place of the provider that `llm_url` names. */
  readonly generate?: Generate | undefined;
  /** Throws while the server may not serve, as when its licence has run out. */
  readonly checkLicence?: (() => void) | undefined;
  /** Rejects, with the cause, while the server should be sent no traffic. The tier is checked apart. */
  readonly checkReady?: (() => Promise<void>) | undefined;
  /** Hears of each decision as it is made, before its caller does. */
  readonly onDecision?: ((record: AuditRecord) => void) | undefined;
  /** Hears of each call's end. Without it, an unexpected error goes to the console. */
  readonly onEnd?: ((call: EndedCall) => void) | undefined;
}

export interface Arrival {
  readonly transport: AuditRecord["transport"];
  /** Gives the key, `x-tenant-id`, `x-request-id` and `traceparent`. */
  readonly header: HeaderReader;
  /** Aborts when the caller has gone. */
  readonly signal?: AbortSignal | undefined;
}

export interface Ending {
  /** One of a fixed set, such as `POST /v1/review` or a gRPC method's path: never the caller's own text. */
  readonly route: string;
  /** The HTTP status, or its nearest equal. Left out, it follows from `error`. */
  readonly status?: number | undefined;
  readonly error?: unknown;
}

export interface EndedCall extends Ending {
  readonly arrival: Arrival;
  readonly status: number;
  readonly requestId: string;
  /** Undefined where the caller never became known. */
  readonly tenant: string | undefined;
  readonly durationMs: number;
  readonly decisions: readonly AuditRecord[];
}
