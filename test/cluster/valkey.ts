import { eventually } from "../jobs/deployment.ts";
import { freePort } from "../support/postgres.ts";

/** A throwaway Valkey on a free loopback port. `await using` stops it. */
export async function startValkey() {
  const port = freePort();
  const flags = ["--bind", "127.0.0.1", "--port", String(port), "--save", ""];
  const child = Bun.spawn(["valkey-server", ...flags], { stdout: "ignore" });
  const dial = () => Bun.connect({ hostname: "127.0.0.1", port, socket: { data() {} } });
  (await eventually(() => dial().catch(() => undefined), "Valkey to listen")).end();
  return {
    url: `redis://127.0.0.1:${port}`,
    pid: child.pid,
    [Symbol.asyncDispose]: () => child[Symbol.asyncDispose](),
  };
}
