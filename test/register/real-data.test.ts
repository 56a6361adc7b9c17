import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildRegister, extractOverlay, validateRegister } from "../../apps/sdk/register.ts";
import { canonicalJson } from "../../core/common/digest.ts";
import { canonicalParsed } from "../../core/register/json/canonical.ts";
import { openSourceFolder } from "../../worker/register/source-folder.ts";
import { needsData } from "../support/needs.ts";
import { findingsAfter } from "./example.ts";

const [real, vectors] = [needsData("register"), needsData("json")];
const read = (...path) => readFileSync(join(...path), "utf8");

describe.skipIf(!real)("the real register", () => {
  test("passes strictly, against its sources", async () => {
    const options = { strict: true, sources: await openSourceFolder(real) };
    expect(await validateRegister(read(real, "register.json"), options)).toEqual({
      valid: true,
      findings: [],
    });
  });

  test("is built again from its sources, byte for byte", async () => {
    const text = read(real, "register.json");
    expect((await buildRegister(await extractOverlay(text), await openSourceFolder(real))).text).toBe(text);
  });
});

describe.skipIf(!vectors)("published vectors", () => {
  test("RFC 8785", () => {
    const names = readdirSync(join(vectors, "rfc8785-input"));
    expect(names).not.toBeEmpty();
    for (const name of names) {
      const [value, expected] = [
        JSON.parse(read(vectors, "rfc8785-input", name)),
        read(vectors, "rfc8785-output", name),
      ];
      expect([canonicalJson(value), canonicalParsed(value)]).toEqual([expected, expected]);
    }
  });

  test("RFC 3339", async () => {
    const cases = JSON.parse(read(vectors, "date-time.json"))
      .flatMap((group) => group.tests)
      .filter(({ data }) => typeof data === "string");
    expect(cases).not.toBeEmpty();
    for (const { data, valid } of cases) {
      const findings = await findingsAfter((payload) => (payload.observed_at = data));
      expect([data, findings.length]).toEqual([data, valid ? 0 : 1]);
    }
  });
});
