import { openAuditThread } from "../audit/open-audit-thread.ts";
import { openFactStore } from "../facts/sqlite-facts.ts";
import { sqliteLedger } from "../jobs/storage/sqlite-ledger.ts";
import { openKeyStore } from "../keys/sqlite-keys.ts";
import { openKnowledgeStore } from "../knowledge/sqlite-knowledge-store.ts";
import { openPolicyStore } from "../tenants/sqlite-policies.ts";
import { withDatabase } from "./database-error.ts";
import { openDatabase } from "./open-database.ts";
import type { Stores } from "./stores.ts";

export function openSqliteStores(dataDir: string): Stores {
  const db = openDatabase(dataDir);
  const audit = openAuditThread(dataDir);
  return {
    keys: openKeyStore(db),
    ledger: sqliteLedger(db),
    knowledge: openKnowledgeStore(db),
    policies: openPolicyStore(db),
    facts: openFactStore(db),
    audit,
    ping: () => withDatabase(() => void db.$client.run("SELECT 1 FROM migrations LIMIT 1")),
    close: () => audit.close().finally(() => db.$client.close()),
  };
}
