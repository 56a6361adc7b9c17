// The thread that holds every session of the process; `threaded-session.ts` is its other side.
import { parentPort } from "node:worker_threads";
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

parentPort?.on("message", async ({ id, call }: { id: number; call: Call }) => {
  const reply: Reply = await answer(call).then(
    (value) => ({ id, value }),
    (error: unknown) => ({
      id,
      error: {
        message: messageOf(error),
        ...(error instanceof TercetError && { code: error.code, kind: error.kind }),
      },
    }),
  );
  parentPort?.postMessage(reply);
});
