import { TercetError } from "../../core/common/errors.ts";
import { readAddress } from "../../core/guard/clients/address.ts";
import { brokenOff } from "../../core/guard/clients/protocols/protocol.ts";
import { toReadable } from "../../core/guard/streaming/cancellation.ts";

/** Headers for this connection or this proxy alone. The provider's key, like all else, is the client's own. */
const NOT_FORWARDED =
  /^(?:host|connection|keep-alive|upgrade|te|trailer|expect|transfer-encoding|content-length|accept-encoding|proxy-.*|cookie|origin|referer|sec-.*|x-tenant-id)$/;

/** `path` is what follows `/v1`. */
export type Forward = (
  request: Request,
  path: string,
  body: BodyInit | null,
  signal: AbortSignal,
) => Promise<Response>;

/** Sends requests on to a provider. The base address stands for `/v1`, as it does in a client's `baseURL`. */
export function forwardTo(upstream: string): Forward {
  const base = readAddress(upstream, "upstream");
  const prefix = base.pathname === "/" ? "/v1" : base.pathname.replace(/\/$/, "");
  return async (request, path, body, signal) => {
    const asked = new URL(request.url);
    const address = new URL(base);
    address.pathname = prefix + path;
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
    if (response.status < 300 || response.status >= 400) return explainBreaks(response, signal);
    // A client would follow the redirect itself, straight past the guard.
    await response.body?.cancel();
    const message =
      "The provider answered with a redirect. Give the proxy the final address as its upstream.";
    throw new TercetError("upstream_redirected", message, { kind: "unavailable" });
  };
}

/** A connection that is lost in mid-reply is the provider's failure, and no bug of the proxy's. */
function explainBreaks(response: Response, signal: AbortSignal): Response {
  const reader = response.body?.getReader();
  if (!reader) return response;
  const next = (): Promise<IteratorResult<Uint8Array>> =>
    (reader.read() as Promise<IteratorResult<Uint8Array>>).catch((cause: unknown) => {
      signal.throwIfAborted();
      throw brokenOff(cause);
    });
  return new Response(
    toReadable({ next }, () => void reader.cancel().catch(() => {})),
    response,
  );
}
