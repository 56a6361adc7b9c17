import { once } from "node:events";
import { chmod, lstat, mkdir, rm } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { dirname } from "node:path";
import { messageOf, TercetError } from "../../../core/common/errors.ts";
import type { Connection } from "../../../core/jobs/protocol/frames.ts";
import type { Dial } from "../../../core/jobs/protocol/remote-authority.ts";
import { streamConnection } from "./stream-connection.ts";

/** The shorter of Linux's and macOS's limits. */
export const LONGEST_SOCKET_PATH = 103;
const MOST_CONNECTIONS = 1024;

export interface ListenOptions {
  /** Lets every user connect, for a handler that checks who did. */
  readonly isShared: boolean;
  /** Drops a connection that is silent for this long; 0 never does. */
  readonly idleMs: number;
}

export function dialUnix(path: string, idleMs: number): Dial {
  return async (signal) => {
    signal?.throwIfAborted();
    const socket = connect(path);
    const connection = streamConnection(socket);
    socket.setTimeout(idleMs, () => socket.destroy());
    signal?.addEventListener("abort", () => socket.destroy(), { signal: connection.closed });
    await once(socket, "connect", { signal });
    return connection;
  };
}

/** Listens until the returned function is called. A socket file that a dead process left is replaced. */
export async function listenUnix(
  path: string,
  { isShared, idleMs }: ListenOptions,
  handle: (connection: Connection, socket: Socket) => Promise<void>,
): Promise<() => Promise<void>> {
  const handling = new Map<Socket, Promise<void>>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.setTimeout(idleMs, () => socket.destroy());
    handling.set(
      socket,
      handle(streamConnection(socket), socket).finally(() => handling.delete(socket)),
    );
  });
  server.maxConnections = MOST_CONNECTIONS;
  try {
    if (Buffer.byteLength(path) > LONGEST_SOCKET_PATH)
      throw new Error(`a socket's path takes at most ${LONGEST_SOCKET_PATH} bytes`);
    await mkdir(dirname(path), { recursive: true });
    await removeIfStale(path);
    await once(server.listen(path), "listening");
    await chmod(path, isShared ? 0o666 : 0o600);
  } catch (cause) {
    throw new TercetError(
      "cannot_listen",
      `Cannot listen on ${path}: ${messageOf(cause)}. Choose another path.`,
      {
        kind: "unavailable",
        cause,
      },
    );
  }
  return async () => {
    server.close();
    for (const socket of handling.keys()) socket.destroy();
    await Promise.all(handling.values());
  };
}

async function removeIfStale(path: string): Promise<void> {
  const existing = await lstat(path).catch(() => undefined);
  if (!existing) return;
  if (!existing.isSocket()) throw new Error("something that is not a socket is there");
  const answered = await dialUnix(path, 0)().catch(() => undefined);
  answered?.close();
  if (answered) throw new Error("another process listens there");
  await rm(path);
}
