import { type Context, Hono } from "hono";
import type { ReviewContext, Reviewer } from "../core/guard/reviewer.ts";
import { BatchRequestSchema, type ReviewRequest, ReviewRequestSchema } from "../schemas/guard/review.ts";
import type { AppEnv } from "./env.ts";
import { readJsonBody } from "./read-body.ts";

/** POST `/review`, `/verify` and `/batch`. A rejected answer is still a 200. */
export function guardRoutes(reviewer: Reviewer, maxBodyBytes: number): Hono<AppEnv> {
  const readRequest = (c: Context<AppEnv>): Promise<ReviewRequest> =>
    readJsonBody(c.req.raw, ReviewRequestSchema, maxBodyBytes);
  return new Hono<AppEnv>()
    .post("/review", async (c) => c.json(await reviewer.review(await readRequest(c), reviewContext(c))))
    .post("/verify", async (c) => c.json(await reviewer.verify(await readRequest(c), reviewContext(c))))
    .post("/batch", async (c) => {
      const { items } = await readJsonBody(c.req.raw, BatchRequestSchema, maxBodyBytes);
      // The reviewer checks each item itself, and reports a bad one under its index.
      return c.json(await reviewer.reviewBatch(items as ReviewRequest[], reviewContext(c)));
    });
}

export function reviewContext(c: Context<AppEnv>): ReviewContext {
  return { tenant: c.var.principal.tenant, requestId: c.var.requestId, signal: c.req.raw.signal };
}
