import { type Context, Hono } from "hono";
import { BatchRequestSchema, type ReviewRequest, ReviewRequestSchema } from "../schemas/guard/review.ts";
import { ProcessRequestSchema } from "../schemas/guard/stream.ts";
import type { AppEnv } from "./env.ts";
import { readJsonBody } from "./read-body.ts";

/** POST `/review`, `/verify`, `/batch` and `/process`. A rejected or halted answer is still a 200. */
export function guardRoutes(maxBodyBytes: number): Hono<AppEnv> {
  const readRequest = (c: Context<AppEnv>): Promise<ReviewRequest> =>
    readJsonBody(c.req.raw, ReviewRequestSchema, maxBodyBytes);
  return new Hono<AppEnv>()
    .post("/review", async (c) => c.json(await c.var.call.review(await readRequest(c))))
    .post("/verify", async (c) => c.json(await c.var.call.verify(await readRequest(c))))
    .post("/batch", async (c) => {
      const { items } = await readJsonBody(c.req.raw, BatchRequestSchema, maxBodyBytes);
      // The reviewer checks each item itself, and reports a bad one under its index.
      return c.json(await c.var.call.reviewBatch(items as ReviewRequest[]));
    })
    .post("/process", async (c) =>
      c.json(await c.var.call.process(await readJsonBody(c.req.raw, ProcessRequestSchema, maxBodyBytes))),
    );
}
