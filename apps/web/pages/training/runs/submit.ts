import { bytesToHex } from "@noble/hashes/utils.js";
import { TercetError } from "../../../../../core/common/errors.ts";
import type { Accepted } from "../../../../../schemas/jobs/job.ts";
import { api } from "../../../api/client.ts";
import { type Declaration, withEventData } from "../input/declaration.ts";

/** The codes of a reply that never came, or did not come from the server. */
const LOST = ["unreachable", "bad_reply", "http_error"];

let unanswered: { request: string; content: Blob | undefined; key: string } | undefined;

/** Makes a job, and gives its id. */
export function submitRun(
  action: "start" | "resume" | "attach",
  fields: object,
  declaration?: Declaration,
): Promise<string> {
  return submit(action, withEventData(fields, declaration), JSON.stringify(fields), declaration?.json);
}

export function importCheckpoint(file: File): Promise<string> {
  return submit("checkpoint/import", file, `${file.name} ${file.size} ${file.lastModified}`);
}

/** A request whose reply was lost is repeated under the same identity, so that it cannot make a second job. */
async function submit(action: string, body: Blob, gist: string, content?: Blob): Promise<string> {
  const request = `${action} ${gist}`;
  const repeated = unanswered?.request === request && unanswered.content === content ? unanswered : undefined;
  const key = repeated?.key ?? bytesToHex(crypto.getRandomValues(new Uint8Array(16)));
  unanswered = undefined;
  try {
    const headers = { "idempotency-key": key };
    return (await api<Accepted>(`/api/training/${action}`, { body, headers })).job_id;
  } catch (error) {
    if (error instanceof TercetError && LOST.includes(error.code)) unanswered = { request, content, key };
    throw error;
  }
}
