import { TercetError } from "../../../core/common/errors.ts";
import { untilAborted } from "../../../core/common/until-aborted.ts";
import { STUDIO_FILES } from "../api/host.ts";

/** The build's names for the examples, and for each `*-thread.ts`, which it bundles by itself. */
declare const BUILT_FILES: Record<string, string>;

export function builtName(name: string): string {
  return BUILT_FILES[name]!;
}

/** Starts the web worker whose source is `<name>.ts`. */
export function startThread(name: `${string}-thread`): Worker {
  return new Worker(new URL(builtName(name), STUDIO_FILES), { type: "module" });
}

/** What a thread posts back to `askThread`. */
export type ThreadReply<Value> = { readonly value: Value } | { readonly refusal: string };

/** Gives one message to a new thread, and ends it at its reply or when `signal` aborts. */
export function askThread<Value>(
  name: `${string}-thread`,
  message: unknown,
  signal?: AbortSignal,
): Promise<Value> {
  const thread = startThread(name);
  const reply = new Promise<Value>((resolve, reject) => {
    thread.onmessage = ({ data }: MessageEvent<ThreadReply<Value>>) =>
      "value" in data ? resolve(data.value) : reject(new TercetError("refused", data.refusal));
    thread.onerror = () =>
      reject(
        new TercetError(
          "thread_failed",
          "A part of the page did not load. Check the connection, and reload.",
        ),
      );
  });
  thread.postMessage(message);
  return untilAborted(reply, signal).finally(() => thread.terminate());
}
