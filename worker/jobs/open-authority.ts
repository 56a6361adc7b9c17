import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { StorageAuthority } from "../../core/jobs/authority/storage-authority.ts";
import type { Probe } from "../../core/jobs/liveness.ts";
import type { Limits } from "../../schemas/jobs/authority-config.ts";
import { fileError } from "../files/file-error.ts";
import { openDatabase } from "../storage/open-database.ts";
import { folderDisk, JOBS_FOLDER, syncPath } from "./storage/folder-disk.ts";
import { lockFolder } from "./storage/lock-folder.ts";
import { sqliteLedger } from "./storage/sqlite-ledger.ts";
import { SYSTEM } from "./system-environment.ts";

const RECONCILE_EVERY_MS = 250;

export interface OpenAuthority {
  readonly authority: StorageAuthority;
  close(): Promise<void>;
}

/** Takes a data directory, settles what its last holder left, and goes on reconciling until it is closed. */
export async function openAuthority(dataDir: string, limits: Limits, probe: Probe): Promise<OpenAuthority> {
  const unlock = lockFolder(dataDir);
  try {
    const folder = join(dataDir, JOBS_FOLDER);
    await mkdir(folder, { recursive: true, mode: 0o700 })
      .then(() => syncPath(dataDir))
      .catch((cause) => Promise.reject(fileError("write", folder, cause)));
    const database = openDatabase(dataDir);
    const ledger = sqliteLedger(database);
    const authority = new StorageAuthority({
      ledger,
      disk: folderDisk(folder),
      probe,
      limits,
      environment: SYSTEM,
    });
    await authority.reconcile();
    const closing = new AbortController();
    const chores = [
      keepReconciling(authority, closing.signal),
      authority.sweep(closing.signal).catch(SYSTEM.warn),
    ];
    return {
      authority,
      async close() {
        closing.abort();
        await Promise.all(chores);
        database.$client.close();
        unlock();
      },
    };
  } catch (error) {
    unlock();
    throw error;
  }
}

async function keepReconciling(authority: StorageAuthority, closing: AbortSignal): Promise<void> {
  while (!closing.aborted) {
    await SYSTEM.sleep(RECONCILE_EVERY_MS, closing);
    await authority.reconcile().catch(SYSTEM.warn);
  }
}
