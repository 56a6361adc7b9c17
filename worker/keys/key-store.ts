import { and, eq, isNull, sql } from "drizzle-orm";
import { TercetError } from "../../core/common/errors.ts";
import { parseAs } from "../../core/common/parse.ts";
import { idOf, mintKey } from "../../edge/keys/api-key.ts";
import type { KeyRing } from "../../edge/keys/key-ring.ts";
import { GrantSchema, KEY_HASHES_FORMAT, type KeyHashes } from "../../schemas/keys.ts";
import { withDatabase } from "../storage/database-error.ts";
import type { Database } from "../storage/open-database.ts";
import { apiKeys } from "./tables.ts";

/** A key as an operator sees it: without its hash. */
export type KeyListing = Omit<typeof apiKeys.$inferSelect, "hash">;

export interface KeyStore extends KeyRing {
  /** The key itself is in the result and nowhere else. */
  create(grant: { tenant: string; scopes: readonly string[] }): Promise<KeyListing & { key: string }>;
  list(tenant?: string): Promise<KeyListing[]>;
  /** Takes an id or the key itself. Revoking twice changes nothing. */
  revoke(idOrKey: string): Promise<KeyListing>;
  /** The live keys, for a server without a database. */
  hashes(tenant?: string): Promise<KeyHashes>;
}

/** Keys in the database. Nothing is cached, so a change by another process holds from the next request. */
export function openKeyStore(db: Database): KeyStore {
  const { id, tenant, scopes, hash, created_at, revoked_at } = apiKeys;
  const listing = { id, tenant, scopes, created_at, revoked_at };
  const record = { id, tenant, scopes, hash };
  const anyKey = db.select({ id }).from(apiKeys).limit(1).prepare();
  const liveKey = db
    .select(record)
    .from(apiKeys)
    .where(and(eq(id, sql.placeholder("id")), isNull(revoked_at)))
    .prepare();
  const ofTenant = (name: string | undefined) => (name === undefined ? undefined : eq(tenant, name));

  return {
    isRequired: () => withDatabase(() => anyKey.get() !== undefined),
    find: (wanted) => withDatabase(() => liveKey.get({ id: wanted })),
    async create(grant) {
      const { key, ...minted } = mintKey();
      const granted = parseAs(GrantSchema, grant, "The key", "invalid_key_request");
      const row = { ...minted, ...granted, created_at: new Date().toISOString() };
      return { key, ...(await withDatabase(() => db.insert(apiKeys).values(row).returning(listing).get())) };
    },
    list: (name) =>
      withDatabase(() => db.select(listing).from(apiKeys).where(ofTenant(name)).orderBy(created_at).all()),
    async revoke(idOrKey) {
      const revoked = await withDatabase(() =>
        db
          .update(apiKeys)
          .set({ revoked_at: sql`coalesce(${revoked_at}, ${new Date().toISOString()})` })
          .where(eq(id, idOf(idOrKey) ?? idOrKey))
          .returning(listing)
          .get(),
      );
      if (revoked) return revoked;
      throw new TercetError("no_such_key", "There is no such key. `tercet keys list` shows their ids.", {
        kind: "not_found",
      });
    },
    hashes: (name) =>
      withDatabase(() => ({
        schema: KEY_HASHES_FORMAT,
        keys: db
          .select(record)
          .from(apiKeys)
          .where(and(ofTenant(name), isNull(revoked_at)))
          .orderBy(created_at)
          .all(),
      })),
  };
}
