import { run, scratchFolder } from "./cli.ts";
import { needsProgram } from "./needs.ts";
import { startProcess } from "./processes.ts";
import { freePort } from "./server.ts";

export const VALKEY = needsProgram("valkey-server");

/** A server that keeps its data over `stop` and `start`. `await using` stops it. */
export async function startValkey() {
  const [port, folder] = [String(freePort()), scratchFolder()];
  const flags = ["--bind", "127.0.0.1", "--port", port, "--dir", folder, "--save", "3600 1"];
  let server = null;
  const valkey = {
    url: `redis://127.0.0.1:${port}`,
    get pid() {
      return server.pid;
    },
    async start() {
      server = await startProcess(["sh", "-c", 'exec "$@" >&2', "sh", VALKEY, ...flags], /Ready to accept/);
    },
    stop: () => server.stop(),
    /** While it is frozen, it keeps its connections and answers none. */
    freeze: () => process.kill(server.pid, "SIGSTOP"),
    thaw: () => process.kill(server.pid, "SIGCONT"),
    ask: async (...command) => (await run(["valkey-cli", "-p", port, ...command])).stdout.trim(),
    [Symbol.asyncDispose]: () => server.stop("SIGKILL"),
  };
  await valkey.start();
  return valkey;
}
