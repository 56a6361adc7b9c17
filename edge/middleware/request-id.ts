import type { MiddlewareHandler } from "hono";
import type { AppEnv } from "../env.ts";

/** Plain enough to put in a header and a log line as it stands. */
const USABLE_ID = /^[\w.:/+=@-]{1,128}$/;

/** Keeps the caller's `X-Request-ID`, or makes one, and returns it with every response. */
export function requestId(): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    const given = c.req.header("x-request-id") ?? "";
    const id = USABLE_ID.test(given) ? given : crypto.randomUUID();
    c.set("requestId", id);
    await next();
    c.res.headers.set("x-request-id", id);
  };
}
