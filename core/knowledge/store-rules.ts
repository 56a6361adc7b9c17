// The decisions that every adapter of the knowledge store makes alike, inside its transaction.
import type { DocumentSummary } from "../../schemas/knowledge/documents.ts";
import type { ChangesQuery, KnowledgeState, NewDocument, PutOutcome, PutRules } from "./knowledge-store.ts";

/** For how many revisions a removal is remembered. A reader further behind starts again. */
export const REMEMBERED_REVISIONS = 100_000;

export const EMPTY_STATE: KnowledgeState = { revision: 0, documents: 0, chunks: 0, tuned: null };

/** What a `put` comes to, given what the id holds now and how many chunks the tenant has. */
export function decidePut(
  { doc_id, source, format, page_count, sha256, updated_at, text, chunks }: NewDocument,
  { expect, mostChunks }: PutRules,
  previous: DocumentSummary | undefined,
  tenantChunks: number,
): PutOutcome {
  if (previous && expect === "absent") return { status: "exists" };
  if (!previous && expect === "present") return { status: "missing" };
  const growth = chunks.length - (previous?.chunk_count ?? 0);
  if (growth > 0 && tenantChunks + growth > mostChunks) return { status: "over_quota" };
  const created_at = previous?.created_at ?? updated_at;
  const sizes = { chunk_count: chunks.length, page_count, characters: text.length };
  return {
    status: previous ? "updated" : "created",
    document: { doc_id, source, format, ...sizes, sha256, created_at, updated_at },
  };
}

export function isTooOld({ since, began = 0 }: ChangesQuery, revision: number, remembered: number): boolean {
  return since > 0 && Math.max(since, began) < revision - remembered;
}
