import { existsSync } from "node:fs";
import { join } from "node:path";
import { desc, sql } from "drizzle-orm";
import { boolean } from "drizzle-orm/pg-core";
import type { Keeper } from "../../../schemas/jobs/cluster.ts";
import type { Migration } from "../../storage/migrate.ts";
import { json, table } from "../../storage/postgres/columns.ts";
import type { Postgres } from "../../storage/postgres/connection.ts";
import { JOBS_FOLDER } from "../storage/folder-disk.ts";
import { jobs } from "../storage/postgres-tables.ts";

const MOST_JOBS_LOOKED_FOR = 1000;
/** The key of the keeper's advisory lock, as SQL. */
export const CUSTODY_LOCK = "hashtextextended('tercet custody of jobs', 0)";

/** One row: the process that keeps the jobs' files, or that last did. */
const jobCustody = table("job_custody", {
  is_sole: boolean().primaryKey(),
  keeper: json().$type<Keeper>().notNull(),
});

export const CUSTODY_MIGRATION: Migration = {
  name: "job-custody-1",
  statements: [
    "CREATE TABLE tercet.job_custody (is_sole boolean PRIMARY KEY CHECK (is_sole), keeper json NOT NULL)",
  ],
};

export function readKeeper(postgres: Postgres): Promise<Keeper | undefined> {
  return postgres.run(async (db) => (await db.select().from(jobCustody))[0]?.keeper);
}

/** It waits for any commit that the last keeper left on its way, so that the ledger is final from then on. */
export function writeKeeper(postgres: Postgres, keeper: Keeper): Promise<void> {
  return postgres.transaction(async (db) => {
    await db.execute(sql`LOCK TABLE ${jobs} IN SHARE MODE`);
    await db
      .insert(jobCustody)
      .values({ is_sole: true, keeper })
      .onConflictDoUpdate({ target: jobCustody.is_sole, set: { keeper } });
  });
}

/** Whether a data directory has a folder for each of the latest jobs that have files. */
export async function hasJobFiles(postgres: Postgres, dataDir: string): Promise<boolean> {
  const withFiles = await postgres.run(async (db) =>
    db
      .select({ job_id: jobs.job_id })
      .from(jobs)
      .where(sql`json_array_length(${jobs.artifacts}) > 0`)
      .orderBy(desc(jobs.job_id))
      .limit(MOST_JOBS_LOOKED_FOR),
  );
  return withFiles.every(({ job_id }) => existsSync(join(dataDir, JOBS_FOLDER, job_id)));
}
