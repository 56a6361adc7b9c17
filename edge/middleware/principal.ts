import type { MiddlewareHandler } from "hono";
import { TercetError } from "../../core/common/errors.ts";
import { LOCAL_PRINCIPAL } from "../../core/common/principal.ts";
import type { AppEnv } from "../env.ts";

const TENANT_NAME = /^[\w.@-]{1,64}$/;

/** Without keys every caller is trusted, and may name its tenant in `X-Tenant-ID`. */
export function localPrincipal(): MiddlewareHandler<AppEnv> {
  return (c, next) => {
    const tenant = c.req.header("x-tenant-id") ?? LOCAL_PRINCIPAL.tenant;
    if (!TENANT_NAME.test(tenant)) {
      throw new TercetError(
        "invalid_tenant",
        "X-Tenant-ID must be 1 to 64 letters, digits or any of _ . @ -",
        {
          kind: "malformed",
        },
      );
    }
    c.set("principal", { ...LOCAL_PRINCIPAL, tenant });
    return next();
  };
}
