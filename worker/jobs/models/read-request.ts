import { sha256Hex } from "../../../core/common/digest.ts";
import { parseAs } from "../../../core/common/parse.ts";
import { type Content, contentOf } from "../../../core/jobs/content.ts";
import { replayDigest } from "../../../core/jobs/replay-digest.ts";
import type { Fields } from "../../../schemas/jobs/fields.ts";
import { MODEL_JOB_SCHEMAS, type ModelJobKind, SEEDS } from "../../../schemas/jobs/model-jobs.ts";

/** A request for one of the guard's jobs, with its users' text set apart from all that is kept. */
export interface ModelMessage {
  readonly kind: ModelJobKind;
  readonly config: Fields;
  readonly rows: Content | undefined;
  readonly digest: string;
}

export async function readModelRequest(kind: ModelJobKind, body: Fields): Promise<ModelMessage> {
  const {
    items,
    rows = items,
    ...settings
  } = parseAs(MODEL_JOB_SCHEMAS[kind], body, "The request", "invalid_request") as Fields;
  if (!Array.isArray(rows))
    return { kind, config: settings, rows: undefined, digest: replayDigest(kind, settings) };
  const content = await contentOf(SEEDS.rows, toJsonLines(rows), sha256Hex);
  const config = { ...settings, row_count: rows.length, rows_sha256: content.sha256 };
  return { kind, config, rows: content, digest: replayDigest(kind, config) };
}

export function toJsonLines(rows: readonly unknown[]): Uint8Array {
  return new TextEncoder().encode(rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
}

export function fromJsonLines<Row>(bytes: Uint8Array): Row[] {
  return new TextDecoder()
    .decode(bytes)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}
