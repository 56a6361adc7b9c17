// Real, throwaway PostgreSQL servers on free loopback ports:
//   describe.skipIf(!needsPostgres())("on PostgreSQL", () => { ... await freshDatabase() ... })
import { chownSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "pg";
import { run } from "./cli.ts";
import { needsInstalled } from "./needs.ts";
import { freePort } from "./server.ts";

export const PASSWORD = "s3cret-of-the-tests";
const NOBODY = 65534;
// PostgreSQL refuses to run as root.
const IS_ROOT = process.getuid() === 0;
const AS_OWNER = IS_ROOT ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : [];
const CHEAP = { fsync: "off", full_page_writes: "off", shared_buffers: "32MB", jit: "off" };

/** The folder of the programs of the PostgreSQL on PATH, which must have pgvector. */
export function needsPostgres() {
  const config = Bun.which("pg_config");
  const ask = (flag) => Bun.spawnSync([config, flag]).stdout.toString().trim();
  const isWhole = config && existsSync(join(ask("--sharedir"), "extension/vector.control"));
  return needsInstalled("PostgreSQL with pgvector", isWhole && ask("--bindir"));
}

const running = new Set();
process.on("exit", () => {
  for (const server of running) server.child.kill("SIGQUIT");
});

/**
 * A server of the caller's own, to stop and start. `await using` removes it.
 * `files` are written beside its data, and `settings` replace the cheap ones.
 */
export async function startPostgres({ bin = needsPostgres(), settings = CHEAP, files = {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tercet-postgres-"));
  const data = join(folder, "data");
  const put = (path, text) => {
    writeFileSync(path, text, { mode: 0o600 });
    if (IS_ROOT) chownSync(path, NOBODY, NOBODY);
  };
  if (IS_ROOT) chownSync(folder, NOBODY, NOBODY);
  put(join(folder, "password"), PASSWORD);
  const flags = ["--no-sync", "-U", "tercet", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8"];
  const made = await run([...AS_OWNER, join(bin, "initdb"), ...flags, "--locale", "C", data], {
    cwd: folder,
  });
  if (made.code !== 0) throw new Error(`initdb failed:\n${made.stderr}`);
  for (const [name, text] of Object.entries(files)) put(join(data, name), text);

  const port = freePort();
  const options = { listen_addresses: "127.0.0.1", unix_socket_directories: "", port, ...settings };
  const log = join(folder, "log");
  let databases = 0;
  const administer = (statement) =>
    query(`${server.urlOf("postgres")}${settings.ssl ? "?sslmode=no-verify" : ""}`, statement);
  const server = {
    port,
    child: undefined,
    urlOf: (database) => `postgres://tercet:${PASSWORD}@127.0.0.1:${port}/${database}`,
    /** Resolves when it takes connections, on the same port as before. */
    async start() {
      const args = Object.entries(options).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
      const command = [...AS_OWNER, join(bin, "postgres"), "-D", data, ...args];
      server.child = Bun.spawn(command, { cwd: folder, stdout: "ignore", stderr: Bun.file(log) });
      running.add(server);
      while (!(await administer("SELECT 1").catch(() => false))) {
        if (server.child.exitCode !== null) throw new Error(`postgres ended:\n${readFileSync(log, "utf8")}`);
        await Bun.sleep(25);
      }
    },
    /** "fast" is an operator's restart. "immediate" is a crash, from which the next start recovers. */
    async stop(mode = "fast") {
      server.child.kill(mode === "fast" ? "SIGINT" : "SIGQUIT");
      await server.child.exited;
      running.delete(server);
    },
    restart: (mode = "fast") => server.stop(mode).then(server.start),
    /** The URL of a new, empty database. Its collation is a human language's, as most real ones' is. */
    async freshDatabase(options = "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'") {
      const name = `fresh_${++databases}`;
      await administer(`CREATE DATABASE ${name} TEMPLATE template0 ${options}`);
      return server.urlOf(name);
    },
    async [Symbol.asyncDispose]() {
      await server.stop("immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

let shared = null;

/** The URL of a new, empty database on the one server that all suites share. Never stop that server. */
export async function freshDatabase(options = undefined) {
  shared ??= startPostgres();
  return (await shared).freshDatabase(options);
}

export async function removeSharedPostgres() {
  await (await shared)?.[Symbol.asyncDispose]();
  shared = null;
}

/** The rows of one statement, on a connection of its own. */
export async function query(url, text, values = undefined) {
  const client = new Client(url).on("error", () => {});
  await client.connect();
  return client
    .query(text, values)
    .then(({ rows }) => rows ?? [])
    .finally(() => client.end());
}
