import { TercetError } from "../../core/common/errors.ts";
import { readFolderId } from "../jobs/custody/folder-id.ts";
import { SYSTEM } from "../system-environment.ts";

/** A forgotten URL would otherwise bring back old keys and documents, or none, without a word. */
export async function warnIfSuperseded(dataDir: string): Promise<void> {
  if (!(await readFolderId(dataDir))) return;
  const doubt = `${dataDir} has served a PostgreSQL deployment, so its SQLite tables may be out of date. To use that deployment's, give --database-url.`;
  SYSTEM.warn(new TercetError("stale_database", doubt));
}
