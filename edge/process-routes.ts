import { Hono } from "hono";
import type { CoherenceAgent } from "../core/guard/clients/coherence-agent.ts";
import { ProcessRequestSchema } from "../schemas/guard/stream.ts";
import type { AppEnv } from "./env.ts";
import { reviewContext } from "./guard-routes.ts";
import { readJsonBody } from "./read-body.ts";

/** POST `/process`: the configured provider answers a prompt, under guard. A halted answer is still a 200. */
export function processRoutes(agent: CoherenceAgent, maxBodyBytes: number): Hono<AppEnv> {
  return new Hono<AppEnv>().post("/process", async (c) => {
    const request = await readJsonBody(c.req.raw, ProcessRequestSchema, maxBodyBytes);
    return c.json(await agent.process(request, reviewContext(c)));
  });
}
