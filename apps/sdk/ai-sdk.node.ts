import type { LanguageModelV4Middleware } from "@ai-sdk/provider";
import { createMiddleware } from "../../core/guard/clients/ai-sdk-middleware.ts";
import type { ConversationOptions } from "../../core/guard/clients/exchange.ts";
import { NODE_RUNTIME } from "../../worker/guard/runtime.ts";

export type { ConversationOptions };

/**
 * A Vercel AI SDK middleware that holds each sentence until it passes, on the `full` tier unless told
 * otherwise. A halted answer has the finish reason `content-filter`.
 *
 * @example
 * const model = wrapLanguageModel({ model: openai("gpt-5"), middleware: guardMiddleware({ tier: "edge" }) });
 */
export function guardMiddleware(options?: ConversationOptions): LanguageModelV4Middleware {
  return createMiddleware(options, NODE_RUNTIME);
}
