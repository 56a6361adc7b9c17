import { and, desc, eq, gt, gte, inArray, isNotNull, isNull, lt, lte, type SQL, sql } from "drizzle-orm";
import type { AuditQuery, AuditStore } from "../../core/guard/audit/audit-store.ts";
import type { AuditRecord } from "../../schemas/guard/audit.ts";
import { withDatabase } from "../storage/database-error.ts";
import type { Database } from "../storage/open-database.ts";
import { auditRecords } from "./tables.ts";

/** Deleted in one transaction, between which writes get their turn. */
const PRUNED_AT_ONCE = 2000;

/** Its calls block their thread: a server reaches it through `openAuditThread`. */
export function openAuditStore(db: Database): AuditStore {
  const { id, tenant, record, label } = auditRecords;
  const { placeholder } = sql;
  const stored = { record, label };
  const insert = db
    .insert(auditRecords)
    .values({
      id: placeholder("id"),
      tenant: placeholder("tenant"),
      request_id: placeholder("request_id"),
      operation: placeholder("operation"),
      outcome: placeholder("outcome"),
      approved: placeholder("approved"),
      label: placeholder("label"),
      record: placeholder("record"),
    })
    .onConflictDoNothing()
    .prepare();
  const own = (name: string, wanted: string): SQL | undefined => and(eq(id, wanted), eq(tenant, name));

  async function deleteWhere(condition: SQL | undefined): Promise<number> {
    const some = db.select({ id }).from(auditRecords).where(condition).limit(PRUNED_AT_ONCE);
    for (let total = 0; ; await new Promise(setImmediate)) {
      const gone = await withDatabase(() =>
        db.delete(auditRecords).where(inArray(id, some)).returning({ id }).all(),
      );
      total += gone.length;
      if (gone.length < PRUNED_AT_ONCE) return total;
    }
  }
  const tenantAfter = (name: string): Promise<string | undefined> =>
    withDatabase(
      () =>
        db.select({ tenant }).from(auditRecords).where(gt(tenant, name)).orderBy(tenant).limit(1).get()
          ?.tenant,
    );

  return {
    append: (records) =>
      withDatabase(() =>
        db.transaction(
          () => {
            for (const each of records) insert.run({ ...each, record: each });
          },
          { behavior: "immediate" },
        ),
      ),
    query: (query) =>
      withDatabase(() =>
        db
          .select(stored)
          .from(auditRecords)
          .where(matching(query))
          .orderBy(desc(id))
          .limit(query.limit)
          .all()
          .map(whole),
      ),
    get: (name, wanted) =>
      withDatabase(() => db.select(stored).from(auditRecords).where(own(name, wanted)).all().map(whole)[0]),
    label: (name, wanted, given) =>
      withDatabase(
        () =>
          db
            .update(auditRecords)
            .set({ label: given })
            .where(own(name, wanted))
            .returning(stored)
            .all()
            .map(whole)[0],
      ),
    async prune({ before, mostPerTenant }) {
      let total = await deleteWhere(lt(id, before));
      for (let name = await tenantAfter(""); name !== undefined; name = await tenantAfter(name)) {
        const ofTenant = eq(tenant, name);
        const newestSpare = await withDatabase(() =>
          db
            .select({ id })
            .from(auditRecords)
            .where(ofTenant)
            .orderBy(desc(id))
            .limit(1)
            .offset(mostPerTenant)
            .get(),
        );
        if (newestSpare) total += await deleteWhere(and(ofTenant, lte(id, newestSpare.id)));
      }
      return total;
    },
  };
}

function whole({ record, label }: { record: AuditRecord; label: AuditRecord["label"] }): AuditRecord {
  return { ...record, label };
}

function matching({ from, before, labelled, limit: _, ...equal }: AuditQuery): SQL | undefined {
  return and(
    from === undefined ? undefined : gte(auditRecords.id, from),
    before === undefined ? undefined : lt(auditRecords.id, before),
    labelled === undefined ? undefined : (labelled ? isNotNull : isNull)(auditRecords.label),
    ...Object.entries(equal).map(([column, value]) =>
      value === undefined ? undefined : eq(auditRecords[column as keyof typeof equal], value as string),
    ),
  );
}
