import { Hono } from "hono";
import { InputSanitizer } from "../../core/guard/safety/input-sanitizer.ts";
import { PiiRedactor } from "../../core/guard/safety/pii-redactor.ts";
import { MAX_SAFETY_CHARS, RedactRequestSchema, SanitizeRequestSchema } from "../../schemas/safety.ts";
import type { AppEnv } from "../env.ts";
import { readJsonBody } from "../read-body.ts";

/** POST `/sanitize` and `/redact`. Neither keeps or logs the text. A blocked text is still a 200. */
export function safetyRoutes(): Hono<AppEnv> {
  return new Hono<AppEnv>()
    .post("/sanitize", async (c) => {
      const { text, origin, threshold } = await readJsonBody(
        c.req.raw,
        SanitizeRequestSchema,
        MAX_SAFETY_CHARS,
      );
      return c.json(new InputSanitizer({ threshold }).check(text, { origin }));
    })
    .post("/redact", async (c) => {
      const { text, kinds } = await readJsonBody(c.req.raw, RedactRequestSchema, MAX_SAFETY_CHARS);
      return c.json(new PiiRedactor({ kinds }).redact(text));
    });
}
