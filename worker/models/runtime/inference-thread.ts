// The thread that holds every session of the process; `threaded-session.ts` is its other side.
import { parentPort, workerData } from "node:worker_threads";
import { type ErrorKind, messageOf, TercetError } from "../../../core/common/errors.ts";
import type { NamedTensors, Session } from "../../../core/models/runtime/session.ts";
import { openSession, type SessionRequest } from "./open-session.ts";

export type Call = { readonly session: number } & (
  | { readonly open: SessionRequest }
  | { readonly run: NamedTensors }
  | { readonly release: true }
);

export interface Reply {
  readonly id: number;
  readonly value?: unknown;
  readonly error?: { readonly message: string; readonly code?: string; readonly kind?: ErrorKind };
}

/** Two flags, shared by both threads. */
export interface Signals {
  readonly busy: Int32Array;
  readonly exiting: Int32Array;
}

const { busy, exiting }: Signals = workerData;
const sessions = new Map<number, Session>();

async function answer(call: Call): Promise<unknown> {
  if ("open" in call) {
    const opened = await openSession(call.open);
    sessions.set(call.session, opened);
    return opened.inputs;
  }
  const session = sessions.get(call.session);
  if ("release" in call) {
    sessions.delete(call.session);
    return session?.release();
  }
  if (!session) throw new TercetError("model_disposed", "The model was disposed. Load it again.");
  return session.run(call.run);
}

async function reply(id: number, call: Call): Promise<void> {
  Atomics.store(busy, 0, 1);
  try {
    if (Atomics.load(exiting, 0) === 0)
      parentPort?.postMessage({ id, value: await answer(call) } satisfies Reply);
  } catch (error) {
    const known = error instanceof TercetError && { code: error.code, kind: error.kind };
    parentPort?.postMessage({ id, error: { message: messageOf(error), ...known } } satisfies Reply);
  } finally {
    Atomics.store(busy, 0, 0);
    Atomics.notify(busy, 0);
  }
}

let lastReply = Promise.resolve();
parentPort?.on("message", ({ id, call }: { id: number; call: Call }) => {
  lastReply = lastReply.then(() => reply(id, call));
});
