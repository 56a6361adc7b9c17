import { openAuditThread } from "../audit/open-audit-thread.ts";
import { openThreadedFacts } from "../facts/threaded-facts.ts";
import { sqliteLedger } from "../jobs/storage/sqlite-ledger.ts";
import { openKeyStore } from "../keys/sqlite-keys.ts";
import { openThreadedStore } from "../knowledge/threaded-store.ts";
import { openPolicyStore } from "../tenants/sqlite-policies.ts";
import { withDatabase } from "./database-error.ts";
import { openDatabase } from "./open-database.ts";
import type { Stores } from "./stores.ts";
import { warnIfSuperseded } from "./superseded.ts";

export async function openSqliteStores(dataDir: string): Promise<Stores> {
  await warnIfSuperseded(dataDir);
  const db = openDatabase(dataDir);
  const audit = openAuditThread(dataDir);
  const knowledge = openThreadedStore(db, dataDir);
  const facts = openThreadedFacts(db, dataDir);
  return {
    keys: openKeyStore(db),
    ledger: sqliteLedger(db),
    knowledge,
    policies: openPolicyStore(db),
    facts,
    audit,
    ping: () => withDatabase(() => void db.$client.run("SELECT 1 FROM migrations LIMIT 1")),
    async close() {
      await Promise.all([audit.close(), knowledge.close(), facts.close()]).finally(() =>
        db.$client.close(true),
      );
    },
  };
}
