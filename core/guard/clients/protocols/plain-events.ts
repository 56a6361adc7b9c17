import type { Exchange } from "../exchange.ts";
import { isObject, tryJson, unreadableReply } from "../json.ts";
import type { ServerEvent } from "../server-events.ts";
import type { EventGuard } from "./protocol.ts";

/** An application's own event stream, in which each unnamed event is a token. A halt is a `halt` event. */
export function guardPlainEvents(exchange: Exchange): EventGuard {
  const kernel = exchange.openAnswer();
  const send = (data: string, ...next: ServerEvent[]): ServerEvent[] => [
    ...(data === "" ? [] : [{ data }]),
    ...(kernel.halt ? [{ event: "halt", data: JSON.stringify(kernel.report) }] : next),
  ];
  return {
    get isOver(): boolean {
      return kernel.halt !== null;
    },
    async take(event) {
      if (event.data === "[DONE]") return send(await kernel.flush(), event);
      if (event.event && event.event !== "message") {
        // Another kind of event may hold the text as well, unless it holds next to nothing.
        if (!/^\W*\w{0,16}\W*$/.test(event.data.slice(0, 64)) || event.data.length > 64)
          throw unreadableReply();
        return /^(?:done|end|close)$/.test(event.event) ? send(await kernel.flush(), event) : [event];
      }
      if (isObject(tryJson(event.data))) throw unreadableReply();
      return send(await kernel.push(event.data));
    },
    async *end() {
      if (!kernel.halt) yield* send(await kernel.flush());
    },
  };
}
