// The messages of the WebSocket `/v1/stream`: one JSON object to a text frame.
import * as v from "valibot";
import { ReviewRequestSchema } from "./review.ts";
import type { HaltEvidence, SentenceVerdict, StreamReport } from "./stream.ts";
import { STREAM_SETTINGS } from "./stream-settings.ts";

const session_id = v.pipe(v.string(), v.nonEmpty("must not be empty"), v.maxLength(256));
const { source, prompt } = ReviewRequestSchema.entries;

export const ClientMessageSchema = v.variant("type", [
  v.strictObject({
    type: v.literal("start"),
    session_id,
    source,
    prompt,
    /** Each of these defaults to the server's setting. */
    policy: v.optional(STREAM_SETTINGS.policy.wrapped),
    halt_mode: v.optional(STREAM_SETTINGS.halt_mode.wrapped),
    hard_limit: STREAM_SETTINGS.hard_limit,
    fallback: STREAM_SETTINGS.fallback,
  }),
  v.strictObject({ type: v.literal("token"), session_id, token: v.string() }),
  v.strictObject({ type: v.literal("end"), session_id }),
  v.strictObject({ type: v.literal("cancel"), session_id }),
]);
export type ClientMessage = v.InferOutput<typeof ClientMessageSchema>;

export type SessionEvent =
  | { type: "started" | "pause" | "resume" | "cancelled" }
  | { type: "text"; text: string }
  | ({ type: "score" } & SentenceVerdict)
  | { type: "halt"; evidence: HaltEvidence }
  | { type: "done"; halted: boolean; report: StreamReport }
  | { type: "error"; code: string; detail: string };

/** `session_id` is null on an error that belongs to no session. */
export type ServerMessage = SessionEvent & { session_id: string | null };
