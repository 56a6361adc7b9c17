import { TercetError } from "../../../core/common/errors.ts";
import { untilAborted } from "../../../core/common/until-aborted.ts";
import { STUDIO_FILES } from "../api/host.ts";
import type { ThreadReply } from "./thread-side.ts";

/** The build's names for the examples, and for each `*-thread.ts`, which it bundles by itself. */
declare const BUILT_FILES: Record<string, string>;

export function builtName(name: string): string {
  return BUILT_FILES[name]!;
}

export function partMissing(): TercetError {
  const message = "A part of the page did not load. Check the connection, and try again or reload.";
  return new TercetError("thread_failed", message, { kind: "unavailable" });
}

/** Gives one message to a new web worker, whose source is `<name>.ts`, and ends it at its reply or when `signal` aborts. */
export function askThread<Value>(
  name: `${string}-thread`,
  message: unknown,
  signal?: AbortSignal,
): Promise<Value> {
  const thread = new Worker(new URL(builtName(name), STUDIO_FILES), { type: "module" });
  const reply = new Promise<Value>((resolve, reject) => {
    thread.onmessage = ({ data }: MessageEvent<ThreadReply<Value>>) =>
      "value" in data ? resolve(data.value) : reject(new TercetError("refused", data.refusal));
    thread.onerror = () => reject(partMissing());
  });
  thread.postMessage(message);
  return untilAborted(reply, signal).finally(() => thread.terminate());
}
