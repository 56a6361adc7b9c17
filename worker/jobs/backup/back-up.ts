import { Database as Sqlite } from "bun:sqlite";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { desc, eq } from "drizzle-orm";
import { drizzle } from "drizzle-orm/bun-sqlite";
import { TercetError } from "../../../core/common/errors.ts";
import { totalBytes } from "../../../core/jobs/content.ts";
import { hasEnded, transition } from "../../../core/jobs/state-machine.ts";
import { BACKUP_SCHEMA, type Backup } from "../../../schemas/jobs/backup.ts";
import { databaseError } from "../../storage/database-error.ts";
import { DATABASE_FILE, type Database } from "../../storage/open-database.ts";
import { lockFolder } from "../storage/lock-folder.ts";
import { sqliteLedger } from "../storage/sqlite-ledger.ts";
import { jobs } from "../storage/tables.ts";
import { SYSTEM } from "../system-environment.ts";
import { buildFolder, copySealed, damaged, digestOfFile, MANIFEST_FILE, settleLike } from "./copies.ts";

type Tally = Pick<Backup, "jobs" | "unfinished_jobs" | "files" | "bytes">;

/**
 * Copies a data directory's whole database, as of one moment, and the files that it had sealed by then.
 * Offline, it holds the directory's lock meanwhile; online, the server goes on.
 */
export async function backUp(dataDir: string, out: string, mode: Backup["mode"]): Promise<Backup> {
  const source = join(dataDir, DATABASE_FILE);
  if (!existsSync(source)) {
    throw new TercetError(
      "file_not_found",
      `${dataDir} has no ${DATABASE_FILE}. Name a server's or an authority's data directory.`,
      { kind: "not_found" },
    );
  }
  using _lock = { [Symbol.dispose]: mode === "offline" ? lockOrAdvise(dataDir) : () => {} };
  return await buildFolder(out, dataDir, async (draft) => {
    const snapshot = join(draft, DATABASE_FILE);
    const created_at = SYSTEM.now();
    const tally = await takeSnapshot(dataDir, draft).catch((error) =>
      Promise.reject(databaseError(error, source)),
    );
    await settleLike(snapshot, source);
    const backup: Backup = {
      schema: BACKUP_SCHEMA,
      mode,
      created_at,
      database_sha256: await digestOfFile(snapshot),
      ...tally,
    };
    await writeFile(join(draft, MANIFEST_FILE), `${JSON.stringify(backup, null, 2)}\n`);
    await settleLike(join(draft, MANIFEST_FILE), source);
    return backup;
  });
}

async function takeSnapshot(dataDir: string, draft: string): Promise<Tally> {
  using live = new Sqlite(join(dataDir, DATABASE_FILE), { readonly: true });
  // This reads through the WAL, in one transaction.
  live.run("VACUUM INTO ?", [join(draft, DATABASE_FILE)]);
  using snapshot = new Sqlite(join(draft, DATABASE_FILE));
  snapshot.run("PRAGMA foreign_keys = ON");
  return await copyJobs(drizzle(live), drizzle(snapshot), dataDir, draft);
}

async function copyJobs(live: Database, snapshot: Database, dataDir: string, draft: string): Promise<Tally> {
  const ledger = sqliteLedger(snapshot);
  const { job_id, status, artifacts, holds_slot } = jobs;
  const tally = { jobs: 0, unfinished_jobs: 0, files: 0, bytes: 0 };
  // Running jobs first, as their next seal deletes the files of this one.
  for (const job of snapshot
    .select({ job_id, status, artifacts })
    .from(jobs)
    .orderBy(desc(holds_slot))
    .all()) {
    const isUnfinished = !hasEnded(job.status);
    if (await copySealed(job, dataDir, draft)) {
      tally.files += job.artifacts.length;
      tally.bytes += totalBytes(job.artifacts);
    } else if (isUnfinished) {
      snapshot.update(jobs).set({ artifacts: [], result: null }).where(eq(job_id, job.job_id)).run();
    } else if (await sqliteLedger(live).read(job.job_id)) {
      throw damaged(`A sealed file of job ${job.job_id} is missing`);
    } else {
      await ledger.remove(job.job_id, () => {});
      continue;
    }
    tally.jobs++;
    tally.unfinished_jobs += Number(isUnfinished);
  }
  // A backup holds no process, so a restored server has none to wait for.
  for (const { job_id: id } of await ledger.active()) {
    await ledger.update(id, (job) =>
      transition(job, { type: "reconcile", supervisors: "gone", worker: "gone" }, SYSTEM.now()),
    );
  }
  return tally;
}

function lockOrAdvise(dataDir: string): () => void {
  try {
    return lockFolder(dataDir);
  } catch (cause) {
    if ((cause as TercetError).code !== "folder_in_use") throw cause;
    throw new TercetError("folder_in_use", `A server is using ${dataDir}. Stop it first, or pass --online.`, {
      kind: "conflict",
      cause,
    });
  }
}
