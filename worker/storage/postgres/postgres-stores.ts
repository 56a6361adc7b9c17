import { sql } from "drizzle-orm";
import { postgresAuditStore } from "../../audit/postgres-audit.ts";
import { postgresFactStore } from "../../facts/postgres-facts.ts";
import { postgresLedger } from "../../jobs/storage/postgres-ledger.ts";
import { postgresKeyStore } from "../../keys/postgres-keys.ts";
import { postgresKnowledgeStore } from "../../knowledge/postgres/knowledge-store.ts";
import { postgresPolicyStore } from "../../tenants/postgres-policies.ts";
import type { Stores } from "../stores.ts";
import { openPostgres } from "./open-postgres.ts";

export async function openPostgresStores(url: string): Promise<Stores> {
  const postgres = await openPostgres(url);
  return {
    keys: postgresKeyStore(postgres),
    ledger: postgresLedger(postgres),
    knowledge: postgresKnowledgeStore(postgres),
    policies: postgresPolicyStore(postgres),
    facts: postgresFactStore(postgres),
    audit: postgresAuditStore(postgres),
    postgres,
    ping: () => postgres.run(async (db) => void (await db.execute(sql`SELECT 1`))),
    close: () => postgres.close(),
  };
}
