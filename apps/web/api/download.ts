import { TercetError } from "../../../core/common/errors.ts";
import { type ApiOptions, request } from "./client.ts";

/** A reply that may be tens of megabytes, as bytes that the page need never read. */
export async function download(path: string, options?: ApiOptions): Promise<Blob> {
  const response = await request(path, options);
  return response.blob().catch((cause) => {
    throw new TercetError("bad_reply", "The server's reply was cut off. Try again.", {
      kind: "unavailable",
      cause,
    });
  });
}
