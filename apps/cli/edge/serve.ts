import { once } from "node:events";
import { readFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { messageOf, TercetError } from "../../../core/common/errors.ts";
import { localServer } from "../../../edge/entries/local.ts";
import { printNote } from "../terminal.ts";

/** The edge app's entry on Node. */
export async function serveEdge({ port, assets }: { port?: number; assets: string }): Promise<void> {
  const local = localServer({ ...process.env, PORT: port, TERCET_ASSETS: assets }, readFile);
  const server = serve(local);
  await once(server, "listening").catch((cause) => {
    const message = `Cannot listen on port ${local.port} (${messageOf(cause)}). Choose another --port.`;
    throw new TercetError("cannot_listen", message, { kind: "unavailable", cause });
  });
  printNote(`Listening on http://${local.hostname}:${(server.address() as AddressInfo).port}`);
}
