// Deno: `deno run --allow-net --allow-env edge/entries/deno.ts`. PORT and `SVC_GUARD_<FIELD>` variables set it up.
import { upgradeWebSocket } from "hono/deno";
import { localServer } from "./local.ts";

declare const Deno: {
  env: { toObject(): Record<string, string> };
  serve(
    address: { hostname: string; port: number },
    handler: (request: Request, info: object) => unknown,
  ): unknown;
};

const { fetch, ...address } = localServer(Deno.env.toObject(), upgradeWebSocket);
Deno.serve(address, fetch);
