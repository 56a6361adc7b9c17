import type { HonoRequest, MiddlewareHandler } from "hono";
import * as v from "valibot";
import { TercetError } from "../../core/common/errors.ts";
import { LOCAL_PRINCIPAL, type Principal } from "../../core/common/principal.ts";
import { type KeyRecord, type Scope, TenantSchema } from "../../schemas/keys.ts";
import type { AppEnv } from "../env.ts";
import { idOf, matchesHash } from "../keys/api-key.ts";
import type { KeyRing } from "../keys/key-ring.ts";

const PUBLIC_PATHS = new Set(["/v1/health", "/v1/ready", "/v1/openapi.json"]);
const NOBODY: Principal = { tenant: "", scopes: [] };

/** The scope that the routes under each path need. Every other route needs `guard`. */
const SCOPE_BY_PATH: readonly [prefix: string, scope: Scope][] = [
  ["/v1/register/", "register"],
  ["/v1/knowledge/", "knowledge"],
  ["/api/", "jobs"],
];

/**
 * Settles who is asking. A key fixes the tenant and the scopes. Until a key exists every caller is
 * trusted, and may name its tenant in `X-Tenant-ID`.
 */
export function authenticate(keys: KeyRing): MiddlewareHandler<AppEnv> {
  async function identify(request: HonoRequest): Promise<Principal> {
    if (!(await keys.isRequired()))
      return { ...LOCAL_PRINCIPAL, tenant: namedTenant(request) ?? LOCAL_PRINCIPAL.tenant };
    if (PUBLIC_PATHS.has(request.path)) return NOBODY;
    const { tenant: own, scopes } = await recordOf(request, keys);
    const tenant = namedTenant(request) ?? own;
    if (tenant !== own && !scopes.includes("delegate")) {
      throw new TercetError(
        "wrong_tenant",
        'X-Tenant-ID names another tenant than the key\'s. Leave it out, or use a key with the "delegate" scope.',
        { kind: "forbidden" },
      );
    }
    requireScope(scopes, request.path);
    return { tenant, scopes };
  }
  return async (c, next) => {
    c.set("principal", await identify(c.req));
    await next();
  };
}

/** Runs a middleware only while no key exists. */
export function withoutKeys(keys: KeyRing, middleware: MiddlewareHandler): MiddlewareHandler {
  return async (c, next) => ((await keys.isRequired()) ? next() : middleware(c, next));
}

async function recordOf(request: HonoRequest, keys: KeyRing): Promise<KeyRecord> {
  const key =
    request.header("x-api-key") || /^bearer +(.+)$/i.exec(request.header("authorization") ?? "")?.[1];
  if (!key) {
    throw new TercetError(
      "key_required",
      "This server needs a key. Send it as X-API-Key or Authorization: Bearer; `tercet keys create` makes one.",
      { kind: "unauthenticated" },
    );
  }
  const id = idOf(key);
  const record = id && (await keys.find(id));
  if (record && matchesHash(key, record.hash)) return record;
  throw new TercetError(
    "invalid_key",
    "The key is unknown or revoked. Check that it was copied whole, or get a new one.",
    {
      kind: "unauthenticated",
    },
  );
}

function namedTenant(request: HonoRequest): string | undefined {
  const tenant = request.header("x-tenant-id");
  if (tenant === undefined) return undefined;
  const { issues } = v.safeParse(TenantSchema, tenant);
  if (!issues) return tenant;
  throw new TercetError("invalid_tenant", `X-Tenant-ID ${issues[0].message}`, { kind: "malformed" });
}

function requireScope(scopes: readonly Scope[], path: string): void {
  const needed = SCOPE_BY_PATH.find(([prefix]) => `${path}/`.startsWith(prefix))?.[1] ?? "guard";
  if (scopes.includes("*") || scopes.includes(needed)) return;
  throw new TercetError(
    "missing_scope",
    `This route needs a key with the "${needed}" scope. Create one with --scopes.`,
    {
      kind: "forbidden",
    },
  );
}
