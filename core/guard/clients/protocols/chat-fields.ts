// Providers repeat an answer's text in fields of their own (`logprobs`, `token_ids`, `text`, a whole
// `message` in every chunk), so a reply keeps only the fields that are known to hold none.
import type { JsonObject } from "../../../../schemas/guard/providers.ts";
import type { StreamKernel } from "../../streaming/stream-kernel.ts";

const ENVELOPE_FIELDS = [
  ...["id", "object", "created", "model", "system_fingerprint", "service_tier", "metadata", "moderation"],
  ...["prompt_filter_results", "provider", "citations", "search_results", "timings", "x_groq"],
];
const CHOICE_FIELDS = ["content_filter_results", "native_finish_reason", "stop_reason"];

/** The other fields of a message, each with what a report calls it. Null marks one without prose. */
const MESSAGE_FIELDS = {
  refusal: "refusal",
  reasoning: "reasoning",
  reasoning_content: "reasoning",
  reasoning_details: "reasoning",
  annotations: null,
  extra_content: null,
};

/** What a completion or a chunk passes on besides its choices and its usage. */
export function envelopeOf(reply: JsonObject): JsonObject {
  return pick(reply, ENVELOPE_FIELDS);
}

export function choiceExtras(choice: JsonObject): JsonObject {
  return pick(choice, CHOICE_FIELDS);
}

/** What a message or a delta passes on besides its content and its tool calls. */
export function messageExtras(message: JsonObject, kernel: StreamKernel): JsonObject {
  const extras: JsonObject = {};
  for (const [name, kind] of Object.entries(MESSAGE_FIELDS)) {
    if (!message[name]) continue;
    extras[name] = message[name];
    if (kind) kernel.passUnchecked(kind);
  }
  return extras;
}

function pick(fields: JsonObject, names: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
}
