import type { SourcePayloads } from "../../../schemas/register/sources.ts";
import type { SourceName } from "../../../schemas/register/vocabulary.ts";
import { type Inspection, type PlacedRow, rowsOf, whole } from "../check/fault.ts";
import { OWNERS, PORTFOLIO, type ScopeList, scopePath } from "../check/project-scope.ts";
import { leavesOf, sameLeaf, valueAt } from "../json/path.ts";
import { dotted, fieldName, listChange, listOf, show, showAll } from "../words.ts";
import { entryFor, fromAtlas, fromCoverage, fromPortfolio, projectsOf } from "./join.ts";

const REBUILD = 'Correct the register, or run "tercet register build".';

/** Each row and project list says what the sources say. A row has at most one finding for each source. */
export function checkJoin(inspection: Inspection, sources: Partial<SourcePayloads>): void {
  const {
    configuration_evidence_coverage: coverage,
    diagnostic_plan_portfolio_status: portfolio,
    signal_occurrence_ledger: ledger,
    technology_diagnostic_atlas: atlas,
  } = sources;
  const occurrences = ledger && new Set(ledger.occurrences.map((occurrence) => occurrence.occurrence_id));

  for (const placed of rowsOf(inspection.payload)) {
    const { configuration, device_project } = placed.row;
    if (configuration === undefined) continue;
    const covered = coverage && fromCoverage(entryFor(coverage, configuration));
    const described = atlas && fromAtlas(entryFor(atlas, configuration));
    const project = (covered ?? described)?.device_project ?? device_project;
    if (covered) compareRow(inspection, placed, "configuration_evidence_coverage", covered);
    if (described) compareRow(inspection, placed, "technology_diagnostic_atlas", described);
    if (portfolio && project) {
      compareRow(
        inspection,
        placed,
        "diagnostic_plan_portfolio_status",
        fromPortfolio(portfolio.producers, project),
      );
    }
    if (occurrences) checkOccurrences(inspection, placed, occurrences);
  }
  if (coverage)
    compareScope(inspection, OWNERS, "configuration_evidence_coverage", projectsOf(coverage.configurations));
  if (portfolio)
    compareScope(inspection, PORTFOLIO, "diagnostic_plan_portfolio_status", projectsOf(portfolio.producers));
}

function compareRow(
  { report }: Inspection,
  { row, path }: PlacedRow,
  source: SourceName,
  part: object,
): void {
  const differing = leavesOf(part)
    .map(([field, wanted]) => ({ field, wanted, found: whole(valueAt(row, field)) }))
    .filter(({ wanted, found }) => found !== undefined && !sameLeaf(found, wanted));
  if (differing.length === 0) return;
  const clauses = differing.map(({ field, wanted, found }) =>
    Array.isArray(found) && Array.isArray(wanted)
      ? `${dotted(field)} ${listChange(wanted, found, ["adds", "lacks"])}`
      : `${dotted(field)} is ${show(found)}, not ${show(wanted)}`,
  );
  const paths = differing.map(({ field }) => [...path, ...field]);
  report(
    {
      rule: "source_join",
      path: paths[0]!,
      message: `This differs from ${source}: ${clauses.join("; ")}. ${REBUILD}`,
      expected: listOf(differing.map(({ wanted }) => show(wanted))),
      received: listOf(differing.map(({ found }) => show(found))),
      related: paths.slice(1),
    },
    paths,
  );
}

function checkOccurrences(
  { report }: Inspection,
  { row, path }: PlacedRow,
  known: ReadonlySet<string>,
): void {
  const unknown =
    row.current_svc_evidence?.occurrence_ids?.filter((id) => id !== undefined && !known.has(id)) ?? [];
  if (unknown.length === 0) return;
  report({
    rule: "source_join",
    path: [...path, "current_svc_evidence", "occurrence_ids"],
    message: `current_svc_evidence.occurrence_ids cites ${showAll(unknown)}, which signal_occurrence_ledger does not hold. Record it there, or stop citing it in the coverage.`,
    expected: "occurrences in the ledger",
    received: showAll(unknown),
  });
}

function compareScope(
  { payload, report }: Inspection,
  list: ScopeList,
  source: SourceName,
  wanted: string[],
): void {
  const found = (whole(payload.project_scope?.[list]) as string[] | undefined)?.toSorted();
  if (!found || sameLeaf(found, wanted)) return;
  const path = scopePath(list);
  const message = `${fieldName(path)} differs from ${source}: it ${listChange(wanted, found, ["adds", "lacks"])}. ${REBUILD}`;
  report({ rule: "source_join", path, message, expected: showAll(wanted), received: showAll(found) });
}
