// What each source gives a row. Building merges these parts, and validating compares a row with them.
import { CurrentEvidenceSchema, DiagnosticPlanSchema, type Row } from "../../../schemas/register/row.ts";
import type { AtlasEntry, CoverageEntry, Producer } from "../../../schemas/register/sources.ts";

type Identity = Pick<
  Row,
  "confinement_family" | "topology" | "device_project" | "observability_candidate_ids"
>;

type Part<Whole extends keyof Row, Axes extends keyof Row["readiness_axes"]> = Pick<Row, Whole> & {
  readiness_axes: Pick<Row["readiness_axes"], Axes>;
};

/** The plan of a project that the portfolio does not list. */
const NO_PLAN: Row["diagnostic_plan"] = {
  structural_status: "not_in_portfolio",
  custody_state: "not_in_portfolio",
  observed_revision: null,
  fixture_sha256: null,
  missing_required_members: [],
  affected_channel_ids: [],
};

export function entryFor<Entry extends { configuration: string }>(
  source: { configurations: Entry[] },
  configuration: string,
): Entry {
  return source.configurations.find((entry) => entry.configuration === configuration)!;
}

/** The coverage and the atlas both hold these, and must agree. */
export function identityOf(entry: CoverageEntry | AtlasEntry): Identity {
  const { confinement_family, topology, device_project, observability_candidate_ids } = entry;
  return { confinement_family, topology, device_project, observability_candidate_ids };
}

export function fromCoverage(
  entry: CoverageEntry,
): Identity & Part<"current_svc_evidence", "physical_source_present" | "portable_review_adapter_present"> {
  const { physical_source_present, portable_review_adapter_present } = entry;
  return {
    ...identityOf(entry),
    current_svc_evidence: pick(entry, CurrentEvidenceSchema.entries),
    readiness_axes: { physical_source_present, portable_review_adapter_present },
  };
}

export function fromAtlas(entry: AtlasEntry): Identity & {
  external_context: Pick<
    Row["external_context"],
    "evidence_rank" | "source_ids" | "diagnostic_evidence_state"
  >;
} {
  const { external_evidence_rank: evidence_rank, source_ids, diagnostic_evidence_state } = entry;
  return { ...identityOf(entry), external_context: { evidence_rank, source_ids, diagnostic_evidence_state } };
}

export function fromPortfolio(
  producers: readonly Producer[],
  project: string,
): Part<"diagnostic_plan", "structural_plan_accepted" | "exact_plan_fixture_custody"> {
  const producer = producers.find((candidate) => candidate.project === project);
  return {
    diagnostic_plan: structuredClone(pick(producer ?? NO_PLAN, DiagnosticPlanSchema.entries)),
    readiness_axes: {
      structural_plan_accepted: producer?.structural_status === "accepted",
      exact_plan_fixture_custody: producer?.custody_bytes_equal ?? false,
    },
  };
}

function pick<From, Key extends keyof From>(from: From, fields: Record<Key, unknown>): Pick<From, Key> {
  return Object.fromEntries(Object.keys(fields).map((key) => [key, from[key as Key]])) as Pick<From, Key>;
}

/** The distinct projects of a source, as `project_scope` lists them. */
export function projectsOf(entries: readonly (CoverageEntry | Producer)[]): string[] {
  return [
    ...new Set(entries.map((entry) => ("project" in entry ? entry.project : entry.device_project))),
  ].sort();
}
