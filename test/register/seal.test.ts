import { expect, test } from "bun:test";
import { sealRegister, validateRegister } from "../../apps/sdk/register.ts";
import { exampleText } from "./example.ts";

const text = exampleText();
const { payload_sha256: seal } = JSON.parse(text);

test("only the counts and the seal change, whatever the layout", async () => {
  const saved = text.replaceAll("\n", "\r\n").replace("Illustrative", "\\u0049llustrative");
  const stale = saved
    .replace(seal, "")
    .replace(/("L3_\w+": )\d+/, "$1999")
    .replace(/("L0_\w+": )\d+/, "$1null");
  const sealed = await sealRegister(stale);
  expect(sealed.text).toBe(saved);
  expect(sealed.changed).toHaveLength(3);
});

test("a sealed register is left as it is", async () => {
  expect(await sealRegister(text)).toMatchObject({ text, changed: [], warnings: [] });
});

test("a draft needs no seal and no lane counts", async () => {
  const { payload_sha256: _, ...draft } = JSON.parse(text);
  delete draft.payload.counts.L1_extend_exercised_review_adapter;
  const sealed = await sealRegister(draft);
  expect(sealed.register.payload_sha256).toBe(seal);
  expect((await validateRegister(sealed.text)).valid).toBe(true);
  expect(draft).not.toHaveProperty("payload_sha256");
});

test.each([
  ['"actionable": true', "wrong_constant"],
  ['"actionable": false, "actionable": false', "duplicate_key"],
])("a register with %s is refused, with that finding alone", async (members, rule) => {
  await expect(sealRegister(text.replace('"actionable": false', members))).rejects.toMatchObject({
    code: "invalid_register",
    validation: { findings: [{ rule }] },
  });
});
