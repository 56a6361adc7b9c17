import { type Context, Hono } from "hono";
import { parseAs } from "../../core/common/parse.ts";
import { noSuchDocument } from "../../core/knowledge/documents/refusals.ts";
import type { CallOptions, KnowledgeBase } from "../../core/knowledge/knowledge-base.ts";
import type { AppEnv } from "../../edge/env.ts";
import { DocumentsQuerySchema, SearchQuerySchema } from "../../schemas/knowledge/documents.ts";
import { Intake } from "./intake.ts";
import { isMultipart, readFileBody, readTextBody } from "./read-document-body.ts";

/** An id may hold slashes, escaped or not. */
const DOCUMENT = "/documents/:id{.+}";

/** The documents and the search, under `/v1/knowledge`. A write is on disk before it is answered. */
export function knowledgeRoutes(knowledge: KnowledgeBase): Hono<AppEnv> {
  const writes = new Intake();
  const searches = new Intake();
  const callOf = (c: Context<AppEnv>): CallOptions => ({
    tenant: c.var.principal.tenant,
    signal: c.req.raw.signal,
  });
  const create = (c: Context<AppEnv>, read: typeof readTextBody): Promise<Response> =>
    writes.take(c.var.principal.tenant, async (hold) =>
      c.json(await knowledge.ingest(await read(c.req.raw, hold), callOf(c)), 201),
    );

  return new Hono<AppEnv>()
    .post("/ingest", (c) => create(c, readTextBody))
    .post("/upload", (c) => create(c, readFileBody))
    .get("/documents", async (c) => {
      const page = parseAs(DocumentsQuerySchema, c.req.query(), "The query", "invalid_request");
      return c.json(await knowledge.list({ ...page, ...callOf(c) }));
    })
    .get(DOCUMENT, async (c) => {
      const document = await knowledge.get(c.req.param("id"), callOf(c));
      if (!document) throw noSuchDocument();
      return c.json(document);
    })
    .put(DOCUMENT, (c) =>
      writes.take(c.var.principal.tenant, async (hold) => {
        const request = await (isMultipart(c.req.raw) ? readFileBody : readTextBody)(c.req.raw, hold);
        return c.json(await knowledge.update(c.req.param("id"), request, callOf(c)));
      }),
    )
    .delete(DOCUMENT, async (c) => {
      const doc_id = c.req.param("id");
      if (!(await knowledge.delete(doc_id, callOf(c)))) throw noSuchDocument();
      return c.json({ doc_id, deleted: true });
    })
    .get("/search", (c) => {
      const { query, top_k } = parseAs(SearchQuerySchema, c.req.query(), "The query", "invalid_request");
      return searches.take(c.var.principal.tenant, async () =>
        c.json(await knowledge.search(query, { ...callOf(c), topK: top_k })),
      );
    });
}
