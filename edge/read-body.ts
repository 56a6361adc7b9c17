import type * as v from "valibot";
import { decodeText } from "../core/common/decode-text.ts";
import { TercetError } from "../core/common/errors.ts";
import { formatBytes } from "../core/common/format.ts";
import { parseAs, parseJson } from "../core/common/parse.ts";

/** Reads a request's body, and stops as soon as it passes `maxBytes`, or `hold` refuses the bytes so far. */
export async function readBodyBytes(
  request: Pick<Request, "headers" | "body">,
  maxBytes: number,
  hold?: (bytes: number) => void,
): Promise<Uint8Array> {
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge(maxBytes);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(maxBytes);
    hold?.(size);
    chunks.push(chunk);
  }
  const bytes = new Uint8Array(size);
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** Reads a JSON body and checks it against its schema. */
export async function readJsonBody<Schema extends v.GenericSchema>(
  request: Pick<Request, "headers" | "body">,
  schema: Schema,
  maxBytes: number,
  hold?: (bytes: number) => void,
): Promise<v.InferOutput<Schema>> {
  const text = decodeText(await readBodyBytes(request, maxBytes, hold), "The request body");
  return parseAs(schema, parseJson(text, "The request body"), "The request", "invalid_request");
}

export function tooLarge(maxBytes: number): TercetError {
  return new TercetError(
    "body_too_large",
    `The request body is over the limit of ${formatBytes(maxBytes)}. Send less in one request.`,
    { kind: "too_large" },
  );
}
