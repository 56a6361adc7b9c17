// Deno: `deno run --allow-net --allow-env edge/entries/deno.ts`. PORT and `SVC_GUARD_<FIELD>` variables set it up.
import { localServer } from "./local.ts";

declare const Deno: {
  env: { toObject(): Record<string, string> };
  serve(address: { hostname: string; port: number }, handler: (request: Request) => unknown): unknown;
};

const { fetch, ...address } = localServer(Deno.env.toObject());
Deno.serve(address, fetch);
