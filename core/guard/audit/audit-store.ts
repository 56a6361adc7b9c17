import type { AuditRecord, Label } from "../../../schemas/guard/audit.ts";

/** A record must meet every condition that is given. */
export interface AuditQuery
  extends Partial<Pick<AuditRecord, "approved" | "outcome" | "operation" | "request_id">> {
  /** Left out, every tenant's records match: that is for operators alone. */
  readonly tenant?: string | undefined;
  readonly labelled?: boolean | undefined;
  /** Ids from this one on. */
  readonly from?: string | undefined;
  /** Ids under this one. */
  readonly before?: string | undefined;
  readonly limit: number;
}

export interface Retention {
  /** Records with an id under this one go. */
  readonly before: string;
  /** So do a tenant's oldest, past this many. */
  readonly mostPerTenant: number;
}

/** Where decisions are kept. Ids sort by time, byte by byte, so a span of time is a span of ids. */
export interface AuditStore {
  /** Stores all or none. An id that is there already is skipped, so that a write can be tried again. */
  append(records: readonly AuditRecord[]): Promise<void>;
  /** Newest first. */
  query(query: AuditQuery): Promise<AuditRecord[]>;
  /** Undefined, as from `label`, for another tenant's record. */
  get(tenant: string, id: string): Promise<AuditRecord | undefined>;
  /** Returns the record as it then stands. */
  label(tenant: string, id: string, label: Label | null): Promise<AuditRecord | undefined>;
  /** Returns how many records went. */
  prune(retention: Retention): Promise<number>;
}
