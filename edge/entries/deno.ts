// Deno: `deno run --allow-net --allow-env --allow-read edge/entries/deno.ts`.
// PORT, TERCET_ASSETS and `SVC_GUARD_<FIELD>` variables set it up.
import { upgradeWebSocket } from "hono/deno";
import { localServer } from "./local.ts";

declare const Deno: {
  env: { toObject(): Record<string, string> };
  readFile(path: string): Promise<Uint8Array<ArrayBuffer>>;
  serve(
    address: { hostname: string; port: number },
    handler: (request: Request, info: object) => unknown,
  ): unknown;
};

const { fetch, ...address } = localServer(Deno.env.toObject(), Deno.readFile, upgradeWebSocket);
Deno.serve(address, fetch);
