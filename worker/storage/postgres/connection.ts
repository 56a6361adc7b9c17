// A pool of connections that outlives its server. A connection that fails is dropped and the next
// operation dials again, so a restart needs no recovery. Nothing is retried here: a commit whose answer
// was lost may have happened, and only the caller knows whether it is safe to ask again.
import { DrizzleQueryError, sql } from "drizzle-orm";
import { drizzle, type NodePgDatabase } from "drizzle-orm/node-postgres";
import { type ClientConfig, DatabaseError, Pool, type PoolClient } from "pg";
import { busyError, postgresError } from "./errors.ts";
import type { Server } from "./url.ts";

const MAX_CONNECTIONS = 10;
const MAX_WAITING = 2000;
/** For dialling, and for waiting until a connection is free. */
const CONNECT_TIMEOUT_MS = 5000;
const STATEMENT_TIMEOUT_MS = 15_000;
/** How much longer a silent server is waited for, so that a live one reports its own timeout first. */
const GRACE_MS = 1000;

/** Drizzle on one connection. Use `Postgres.transaction`: Drizzle 0.45's own hides why one failed. */
export type Queries = Omit<NodePgDatabase, "transaction">;

export interface Postgres {
  /** What failures call the database. */
  readonly name: string;
  /** For a library that dials for itself. It holds the password: never log it. */
  readonly settings: ClientConfig;
  /** Lends a connection, on which each statement commits by itself. Failures are explained. */
  run<Result>(work: (db: Queries) => Promise<Result>): Promise<Result>;
  /** All of `work` or none, durable when it resolves. Each statement sees what was committed before it. */
  transaction<Result>(work: (db: Queries) => Promise<Result>): Promise<Result>;
  /** Reads that all see one moment. */
  snapshot<Result>(work: (db: Queries) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

interface PoolOptions extends Pick<Postgres, "name"> {
  /** Sets no time limit on statements, for work on whole tables. */
  readonly isPatient?: boolean;
}

export function createPool({ settings }: Server, { name, isPatient = false }: PoolOptions): Postgres {
  const limitMs = isPatient ? 0 : STATEMENT_TIMEOUT_MS;
  const pool = new Pool({
    application_name: "tercet",
    ...settings,
    max: MAX_CONNECTIONS,
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: limitMs && limitMs + GRACE_MS,
  });
  // A lost connection is reported by the operation that meets it. Unheard, these events end the process.
  const ignore = (): void => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  const sessions = new WeakMap<PoolClient, Queries>();

  async function sessionOn(client: PoolClient): Promise<Queries> {
    const known = sessions.get(client);
    if (known) return known;
    const db = drizzle(client);
    // A frozen process must not hold its locks for ever, and an acknowledged commit must be on disk.
    // Every statement has an index, which is also right for a table that has outgrown its statistics.
    await db.execute(
      sql.raw(`SET statement_timeout = ${limitMs}; SET idle_in_transaction_session_timeout = ${limitMs};
        SET enable_seqscan = off; SET jit = off;
        SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`),
    );
    sessions.set(client, db);
    return db;
  }

  async function run<Result>(work: (db: Queries) => Promise<Result>): Promise<Result> {
    if (pool.waitingCount >= MAX_WAITING) throw busyError(name);
    const client = await pool.connect().catch((cause) => Promise.reject(postgresError(cause, name)));
    let isLost = false;
    try {
      return await work(await sessionOn(client));
    } catch (thrown) {
      isLost = isConnectionLost(thrown);
      throw thrown instanceof DrizzleQueryError ? postgresError(thrown, name) : thrown;
    } finally {
      client.release(isLost);
    }
  }

  return {
    name,
    settings,
    run,
    transaction: (work) => run((db) => inTransaction(db, "READ COMMITTED", work)),
    snapshot: (work) => run((db) => inTransaction(db, "REPEATABLE READ, READ ONLY", work)),
    close: async () => void (pool.ending || (await pool.end())),
  };
}

async function inTransaction<Result>(
  db: Queries,
  isolation: string,
  work: (db: Queries) => Promise<Result>,
): Promise<Result> {
  await db.execute(sql.raw(`BEGIN ISOLATION LEVEL ${isolation}`));
  try {
    const result = await work(db);
    await db.execute(sql`COMMIT`);
    return result;
  } catch (thrown) {
    if (!isConnectionLost(thrown)) await db.execute(sql`ROLLBACK`);
    throw thrown;
  }
}

/** Whether a query got no answer, or the server's last one. */
function isConnectionLost(thrown: unknown): boolean {
  if (!(thrown instanceof DrizzleQueryError)) return false;
  return !(thrown.cause instanceof DatabaseError) || /^(08|57P|25P03)/.test(thrown.cause.code ?? "");
}

/** Waits until no other transaction, in any process, holds this name, and holds it to this one's end. */
export async function takeTurn(db: Queries, name: string): Promise<void> {
  await db.execute(
    sql`SELECT pg_advisory_xact_lock(hashtextextended(${`tercet ${JSON.stringify(name)}`}, 0))`,
  );
}
