import { Hono } from "hono";
import { TercetError } from "../core/common/errors.ts";
import { judgeClaims } from "../core/guard/escalation/judge-claims.ts";
import { ClaimsRequestSchema } from "../schemas/guard/escalation.ts";
import type { AppEnv } from "./env.ts";
import { readJsonBody } from "./read-body.ts";

/** An edge that is refused answers alone at once, which beats waiting for its time limit. */
const MOST_AT_ONCE = 64;

/** POST `/claims`, where a worker takes an edge's unsure claims. */
export function claimRoutes(maxBodyBytes: number): Hono<AppEnv> {
  let running = 0;
  return new Hono<AppEnv>().post("/claims", async (c) => {
    const request = await readJsonBody(c.req.raw, ClaimsRequestSchema, maxBodyBytes);
    if (running >= MOST_AT_ONCE) {
      throw new TercetError(
        "queue_full",
        `The worker takes at most ${MOST_AT_ONCE} escalations at once. Try again shortly.`,
        {
          kind: "unavailable",
        },
      );
    }
    running++;
    try {
      return c.json(await judgeClaims(await c.var.call.guard.scorer.checker!(), request, c.req.raw.signal));
    } finally {
      running--;
    }
  });
}
