import { expect, test } from "bun:test";
import { Hono } from "hono";
import { registerJsonSchema } from "../../apps/sdk/register.ts";
import { problemResponse } from "../../edge/problem.ts";
import { registerRoutes } from "../../edge/routes/register-routes.ts";
import { edited, exampleText, row } from "./example.ts";

const app = new Hono().route("/v1/register", registerRoutes()).onError(problemResponse);
const text = exampleText();
const faulty = text.replace('"actionable": false', '"actionable": true');

async function post(path, body) {
  const response = await app.request(`/v1/register/${path}`, { method: "POST", body });
  return [response.status, await response.json()];
}

test("an invalid register is an answer, not an error", async () => {
  expect(await post("validate", text)).toEqual([200, { valid: true, findings: [] }]);
  expect(await post("validate", faulty)).toMatchObject([
    200,
    { valid: false, findings: [{ rule: "wrong_constant" }, { rule: "seal" }] },
  ]);
});

test("strict and ignore come in the query", async () => {
  const warned = JSON.stringify(
    await edited((p) => (row(p, "cusp").readiness_axes.structural_plan_accepted = false)),
  );
  expect(await post("validate?strict=true", warned)).toMatchObject([200, { valid: false }]);
  expect(await post("validate?strict&ignore=seal,plan_accepted", warned)).toMatchObject([
    200,
    { valid: true },
  ]);
});

test("seal returns the register, or the findings that forbid it", async () => {
  expect(await post("seal", text.replace(JSON.parse(text).payload_sha256, ""))).toEqual([
    200,
    JSON.parse(text),
  ]);
  expect(await post("seal", faulty)).toMatchObject([
    422,
    { code: "invalid_register", findings: [{ rule: "wrong_constant" }] },
  ]);
});

test("diff takes each register as a value or as its text", async () => {
  const [status, diff] = await post(
    "diff",
    JSON.stringify({ before: exampleText("previous.json"), after: JSON.parse(text) }),
  );
  expect([status, diff.changed, diff.rows.length]).toEqual([200, true, 4]);
});

test("the schema is served", async () => {
  expect(await (await app.request("/v1/register/schema")).json()).toEqual(registerJsonSchema());
});

test.each(
  [
    ["validate", "{", 400, "broken_json"],
    ["validate", "[".repeat(40), 400, "json_too_deep"],
    ["validate", " ".repeat(5 * 2 ** 20), 413, "body_too_large"],
    ["validate?strict=maybe", "{}", 422, "invalid_request"],
    ["validate?ignore=nothing", "{}", 422, "unknown_rule"],
    ["diff", '{"before": {}}', 422, "invalid_request"],
    ["diff", '{"before": {}, "after": {}}', 422, "invalid_register"],
    ["diff", '{"before": {"a": 1, "a": 2}, "after": {}}', 422, "duplicate_key"],
  ].map(([path, body, status, code]) => ({ path, body, status, code })),
)("$path is refused with $code", async ({ path, body, status, code }) => {
  expect(await post(path, body)).toMatchObject([status, { code }]);
});
