// `tercet/ai-sdk` for browsers and Workers. Node and Bun get ai-sdk.node.ts.
import type { LanguageModelV4Middleware } from "@ai-sdk/provider";
import { createMiddleware } from "../../core/guard/clients/ai-sdk-middleware.ts";
import type { ConversationOptions } from "../../core/guard/clients/exchange.ts";

export type { ConversationOptions };

/**
 * A Vercel AI SDK middleware that holds each sentence until it passes: on the `lite` tier, unless `nli`
 * brings a model or `url` names a server. A halted answer has the finish reason `content-filter`.
 *
 * @example
 * const model = wrapLanguageModel({ model: openai("gpt-5"), middleware: guardMiddleware({ url, key }) });
 */
export function guardMiddleware(options?: ConversationOptions): LanguageModelV4Middleware {
  return createMiddleware(options);
}
