import { describe, expect, test } from "bun:test";
import { buildRegister, extractOverlay, validateRegister } from "../../apps/sdk/register.ts";
import { edited, editedSource, exampleSources, exampleText, findingsAfter, row } from "./example.ts";

const LEDGER = "sources/ledger.json";
const sources = exampleSources();
const ledgerBinding = (p) => p.source_bindings.signal_occurrence_ledger;
const producer = (p, project) => p.producers.find((entry) => entry.project === project);
const unchanged = () => {};

function refuseMirrorPlan(portfolio) {
  Object.assign(producer(portfolio, "PROJ-MIRROR-CORE"), {
    structural_status: "refused",
    custody_state: "producer_fix_required",
  });
}

describe("validating against the sources", () => {
  test("the example is true to them", async () => {
    expect(await findingsAfter(unchanged, { sources, strict: true })).toEqual([]);
  });

  test.each([
    [
      "source_binding",
      "signal_occurrence_ledger/file_sha256",
      (p) => (ledgerBinding(p).file_sha256 = "0".repeat(64)),
    ],
    [
      "source_binding",
      "signal_occurrence_ledger/payload_sha256",
      (p) => (ledgerBinding(p).payload_sha256 = "0".repeat(64)),
    ],
    ["source_binding", "signal_occurrence_ledger/schema", (p) => (ledgerBinding(p).schema = "other.v1")],
    ["source_content", "signal_occurrence_ledger", (p) => (ledgerBinding(p).path = "sources/atlas.json")],
    ["source_join", "3/topology", (p) => (row(p, "cusp").topology = "other")],
    ["source_join", "3/device_project", (p) => (row(p, "cusp").device_project = "PROJ-RFP-CORE")],
    [
      "source_join",
      "external_context/source_ids",
      (p) => row(p, "cusp").external_context.source_ids.push("X"),
    ],
    [
      "source_join",
      "structural_status",
      (p) => (row(p, "cusp").diagnostic_plan.structural_status = "refused"),
    ],
    [
      "source_join",
      "exact_plan_fixture_custody",
      (p) => (row(p, "cusp").readiness_axes.exact_plan_fixture_custody = true),
    ],
    [
      "source_join",
      "portfolio_projects",
      (p) => (p.project_scope.diagnostic_plan_portfolio_projects[0] = "PROJ-MIF-CORE"),
    ],
  ])("%s at %s", async (rule, pointerEnd, edit) => {
    expect(await findingsAfter(edit, { sources })).toMatchObject([
      { rule, pointer: expect.stringMatching(`${pointerEnd}$`) },
    ]);
  });

  test.each(["../ledger.json", "sources/../../x", "/ledger.json", "C:\\x", "..\\x", "file:x"])(
    "the reader is never asked for %s",
    async (path) => {
      const asked = [];
      const findings = await findingsAfter((p) => (ledgerBinding(p).path = path), {
        sources: (file) => asked.push(file) && sources(file),
      });
      expect(findings).toMatchObject([
        { rule: "source_path", message: expect.stringContaining("leads out") },
      ]);
      expect(asked).toHaveLength(3);
    },
  );

  test.each([
    ["source_path", null, "no file"],
    ["source_content", "{", "not JSON"],
    ["source_content", exampleText(LEDGER).replace("Recorded", "Edited"), "its own seal"],
    ["source_binding", exampleText(LEDGER).replaceAll("\n", "\r\n"), "line ends"],
  ])("a spoilt source is one finding: %s %#", async (rule, text, words) => {
    const findings = await findingsAfter(unchanged, { sources: exampleSources({ [LEDGER]: text }) });
    expect(findings).toMatchObject([{ rule, message: expect.stringContaining(words) }]);
  });

  test("the wrong folder is one finding", async () => {
    expect(await findingsAfter(unchanged, { sources: () => undefined })).toMatchObject([
      { rule: "source_path" },
    ]);
  });

  test("a changed source is one finding that names the rows behind it; once bound, each row is one", async () => {
    const { sources, digests } = await editedSource("portfolio", refuseMirrorPlan);
    const [finding, ...others] = await findingsAfter(unchanged, { sources });
    expect(finding.message).toContain("gas_dynamic_mirror, simple_magnetic_mirror and tandem_mirror");
    expect(others).toEqual([]);
    const bound = await findingsAfter(
      (p) => Object.assign(p.source_bindings.diagnostic_plan_portfolio_status, digests),
      { sources },
    );
    expect(bound.map(({ rule }) => rule)).toEqual(Array(3).fill("source_join"));
  });

  test("ignoring the bindings still finds the rows behind a changed source", async () => {
    const { sources } = await editedSource("portfolio", refuseMirrorPlan);
    const findings = await findingsAfter(unchanged, { sources, ignore: ["source_binding"] });
    expect(findings.map(({ rule }) => rule)).toEqual(Array(3).fill("source_join"));
  });

  test("ignoring the join hides no warning", async () => {
    const slip = (p) => (row(p, "cusp").diagnostic_plan.custody_state = "producer_fix_required");
    expect(await findingsAfter(slip, { sources, ignore: ["source_join"] })).toMatchObject([
      { rule: "plan_custody" },
    ]);
  });

  test("an occurrence must be in the ledger", async () => {
    const { sources, digests } = await editedSource("ledger", (ledger) => ledger.occurrences.pop());
    const findings = await findingsAfter((p) => Object.assign(ledgerBinding(p), digests), { sources });
    expect(findings).toMatchObject([
      { rule: "source_join", configuration: "polywell", received: '"EX-004"' },
    ]);
  });
});

describe("building", () => {
  const overlay = exampleText("overlay.json");

  test("the example's overlay and register give each other", async () => {
    expect((await buildRegister(overlay, sources)).register).toEqual(JSON.parse(exampleText()));
    const extracted = await extractOverlay(exampleText());
    expect(extracted).toEqual(JSON.parse(overlay));
  });

  test("an unusual order of rows survives extracting and building", async () => {
    const register = await edited((p) => p.configurations.reverse());
    expect((await buildRegister(await extractOverlay(register), sources)).register).toEqual(register);
  });

  test("a row follows its source into another lane, and takes that lane's blockers", async () => {
    const { sources } = await editedSource("portfolio", refuseMirrorPlan);
    const { register, text } = await buildRegister(overlay, sources);
    expect(row(register.payload, "tandem_mirror")).toMatchObject({
      intake_lane: "L4_repair_refused_plan_before_intake",
      producer_request: { lane_blockers: ["plan_refused", "no_samples"] },
    });
    expect(await validateRegister(text, { sources, strict: true })).toEqual({ valid: true, findings: [] });
  });

  test.each([
    ["atlas", (p) => (row(p, "cusp").topology = "other"), "disagree on the topology of cusp"],
    ["atlas", (p) => p.configurations.pop(), 'no entry for "z_pinch"'],
    ["ledger", (p) => p.occurrences.pop(), 'cites "EX-004"'],
    ["portfolio", (p) => p.producers.push(p.producers[0]), "more than one entry"],
    ["portfolio", (p) => p.producers.pop(), "must list 22 projects, not 21"],
    ["portfolio", (p) => (p.producers[0].structural_status = "acepted"), 'Did you mean "accepted"?'],
  ])("faulty sources are refused: %s %#", async (name, edit, words) => {
    await expect(buildRegister(overlay, (await editedSource(name, edit)).sources)).rejects.toThrow(words);
  });

  test("a slip in the overlay is placed and named", async () => {
    await expect(buildRegister(overlay.replace('"maglif"', '"maglift"'), sources)).rejects.toMatchObject({
      code: "invalid_overlay",
      validation: { findings: [{ pointer: "/requests/maglift", suggestion: "maglif" }] },
    });
  });
});
