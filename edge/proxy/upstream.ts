import { TercetError } from "../../core/common/errors.ts";
import { readAddress } from "../../core/guard/clients/address.ts";

/** Headers for this connection or this proxy alone. The provider's key, like all else, is the client's own. */
const NOT_FORWARDED =
  /^(?:host|connection|keep-alive|upgrade|te|trailer|expect|transfer-encoding|content-length|accept-encoding|proxy-.*|cookie|origin|referer|sec-.*|x-tenant-id)$/;

export type Forward = (request: Request, body: BodyInit | null, signal: AbortSignal) => Promise<Response>;

/** Sends requests on to a provider. The base address stands for `/v1`, as it does in a client's `baseURL`. */
export function forwardTo(upstream: string): Forward {
  const base = readAddress(upstream, "upstream");
  const prefix = base.pathname === "/" ? "/v1" : base.pathname.replace(/\/$/, "");
  return async (request, body, signal) => {
    const asked = new URL(request.url);
    const address = new URL(base);
    address.pathname = prefix + asked.pathname.replace(/^(?:.*?\/v1(?=\/))?/, "");
    for (const [name, value] of asked.searchParams) address.searchParams.append(name, value);
    const headers = [...request.headers].filter(([name]) => !NOT_FORWARDED.test(name));
    const response = await fetch(address, {
      method: request.method,
      headers,
      body,
      redirect: "manual",
      signal,
    }).catch((cause: unknown) => {
      signal.throwIfAborted();
      const message = "The proxy cannot reach its provider. Try again, or check its upstream address.";
      throw new TercetError("upstream_unreachable", message, { kind: "unavailable", cause });
    });
    if (response.status < 300 || response.status >= 400) return response;
    // A client would follow the redirect itself, straight past the guard.
    await response.body?.cancel();
    const message =
      "The provider answered with a redirect. Give the proxy the final address as its upstream.";
    throw new TercetError("upstream_redirected", message, { kind: "unavailable" });
  };
}
