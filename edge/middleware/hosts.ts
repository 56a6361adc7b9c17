import type { MiddlewareHandler } from "hono";
import { TercetError } from "../../core/common/errors.ts";

/** Whether a host name or address can only mean this machine. */
export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(hostname);
}

/** A web page can point its own name at this machine, so a server without keys answers to known names only. */
export function refuseForeignHost(accepts: (hostname: string) => boolean): MiddlewareHandler {
  return (c, next) => {
    if (URL.canParse(c.req.url) && accepts(new URL(c.req.url).hostname)) return next();
    throw new TercetError(
      "foreign_host",
      "Without keys, this server does not answer to that Host. Give it keys, or name the host with --allowed-hosts (at the edge, set SVC_GUARD_ALLOW_UNAUTHENTICATED).",
      { kind: "forbidden" },
    );
  };
}
