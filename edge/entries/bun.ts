// Bun: `bun edge/entries/bun.ts`. PORT, TERCET_ASSETS and `SVC_GUARD_<FIELD>` variables set it up.
import { upgradeWebSocket, websocket } from "hono/bun";
import { BUN_SOCKET_LIMITS } from "../routes/stream-routes.ts";
import { localServer } from "./local.ts";

const server = Bun.serve({
  ...localServer(Bun.env, async (path) => Bun.file(path).bytes(), upgradeWebSocket),
  websocket: { ...websocket, ...BUN_SOCKET_LIMITS },
});
console.error(`Listening on ${server.url}`);
