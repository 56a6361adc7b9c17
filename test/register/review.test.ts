import { describe, expect, test } from "bun:test";
import {
  diffRegisters,
  formatDiff,
  reportRegister,
  reportToCsv,
  reportToMarkdown,
} from "../../apps/sdk/register.ts";
import { edited, exampleText, row } from "./example.ts";

const [previous, current] = [exampleText("previous.json"), exampleText()];
const plan = (payload) => row(payload, "cusp").diagnostic_plan;

describe("diff", () => {
  test("says which rows moved, and why", async () => {
    const diff = await diffRegisters(previous, current);
    expect(diff.rows.map(({ configuration, move }) => [configuration, move?.reason])).toEqual([
      ["maglif", undefined],
      ["polywell", "it now has a review adapter"],
      ["sheared_flow_z_pinch", "its diagnostic plan went from refused to accepted"],
      ["z_pinch", "its diagnostic plan went from refused to accepted"],
    ]);
    const text = formatDiff(diff);
    expect(text).toStartWith("3 rows changed lane, and 1 row changed in place.");
    expect(text).toContain("Each of sheared_flow_z_pinch and z_pinch moved from L4");
    expect(text).toContain('The list of blockers gained "probe_destroyed_each_shot".');
  });

  test("explains a move back by what was lost and what now decides", async () => {
    const { rows } = await diffRegisters(current, previous);
    expect(rows[1].move.reason).toBe("it no longer has a review adapter and its diagnostic plan is refused");
  });

  test("takes an unsealed draft, and says when nothing explains a move", async () => {
    const draft = JSON.parse(current);
    row(draft.payload, "cusp").intake_lane = "L0_qualify_existing_physical_source";
    expect(formatDiff(await diffRegisters(current, draft))).toMatch(
      /seal is out of date.*its lane was edited/s,
    );
  });

  test("matches rows by name, and ignores layout", async () => {
    expect(await diffRegisters(current, JSON.parse(current))).toMatchObject({
      changed: false,
      rows: [],
      changes: [],
    });
    expect(await diffRegisters(current, await edited((p) => p.configurations.reverse()))).toMatchObject({
      changed: true,
      rows: [],
      changes: [{ summary: "The list of rows has the same items in another order." }],
    });
  });

  test("quotes the words that changed in a long text", async () => {
    const { changes } = await diffRegisters(
      current,
      await edited((p) => (p.method = p.method.replace("first", "last"))),
    );
    expect(changes[0].summary).toBe('The method was reworded: "first" became "last".');
  });

  test.each([
    [(p) => (row(p, "cusp").topology = "wait…"), /^The topology went from ".+" to "wait…"/],
    [(p) => (row(p, "cusp").current_svc_evidence.adapter_api = "a".repeat(90)), /went from none to "a+…"/],
    [
      (p) => (plan(p).fixture_sha256 = `${plan(p).fixture_sha256.slice(0, 12)}${"0".repeat(52)}`),
      /from "\w{64}" to "\w{12}0+"/,
    ],
    [
      (p) => (p.lane_definitions[2].selection_rule += " More."),
      /^The selection rule in the definition of L2 /,
    ],
    [
      (p) => (row(p, "maglif").producer_request.materialized_request.api = "x"),
      /^The materialised request's api /,
    ],
    [(p) => p.project_scope.upstream_reactor_projects.reverse(), /^The list of upstream reactor projects /],
  ])("words a change for a reviewer %#", async (edit, words) => {
    const { rows, changes } = await diffRegisters(current, await edited(edit));
    expect((rows[0]?.changes ?? changes).map(({ summary }) => summary)).toEqual([
      expect.stringMatching(words),
    ]);
  });
});

describe("report", () => {
  test("lists each row once by lane and once by producer, with what would move it", async () => {
    const report = await reportRegister(current);
    const byLane = report.lanes.flatMap((lane) => lane.rows);
    expect(report.lanes.map((lane) => lane.rows.length)).toEqual([1, 2, 3, 22, 6]);
    expect(report.producers.flatMap((producer) => producer.rows)).toHaveLength(34);
    expect(report.producers.find(({ project }) => project === "PROJ-FUSION-CORE").rows).toMatchObject([
      { configuration: "stellarator", moves: [] },
    ]);
    expect(byLane.find((entry) => entry.configuration === "gridded_iec").moves[0]).toEqual({
      when: "its plan is accepted",
      to: "L3_build_from_accepted_plan",
    });
  });

  test("names what a refused plan lacks", async () => {
    const register = await edited(
      (p) => (row(p, "gridded_iec").diagnostic_plan.missing_required_members = ["a|b"]),
    );
    expect(reportToMarkdown(await reportRegister(register))).toContain(
      'to L3 if its plan gains "a\\|b" and is accepted',
    );
  });

  test("neither the order of the rows nor their external context shows in it", async () => {
    const shuffled = await edited((p) => {
      for (const entry of p.configurations.reverse())
        entry.external_context.evidence_rank = "E0_no_qualifying_source";
    });
    expect(reportToCsv(await reportRegister(shuffled))).toBe(reportToCsv(await reportRegister(current)));
    expect(reportToMarkdown(await reportRegister(current))).toContain("this authorises nothing");
  });

  test("a maintainer's text stays text", async () => {
    const report = await reportRegister(
      await edited((p) => (row(p, "cusp").producer_request.lane_blockers = ['=1+1,"x"', "@a|\n<b>[c](d)"])),
    );
    expect(reportToCsv(report)).toContain(`"'=1+1,""x"", @a| <b>[c](d)"`);
    expect(reportToMarkdown(report)).toContain("\\@a\\| \\<b\\>\\[c\\](d)");
  });
});

test("no rendering lets a maintainer's text reorder a line, drive a terminal or become a link", async () => {
  const hostile = "\u202e\x9b\x1b\u2028 https://a.example www.a.example";
  const register = await edited((p) => (row(p, "cusp").producer_request.lane_blockers = [hostile]));
  const [report, diff] = [await reportRegister(register), await diffRegisters(current, register)];
  const markdown = [reportToMarkdown(report), formatDiff(diff, "markdown")];
  for (const text of [...markdown, reportToCsv(report), formatDiff(diff)])
    expect(text).not.toMatch(/[^\P{Cc}\r\n]|[\u202e\u2028]/u);
  for (const text of markdown) expect(text).toContain("https\\://a.example www\\.a.example");
});
