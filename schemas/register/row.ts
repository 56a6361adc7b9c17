import * as v from "valibot";
import {
  fixed,
  hex,
  NamesSchema,
  NOTHING_QUALIFIED,
  ProjectSchema,
  REVIEW_ONLY_ENTRIES,
  Sha256Schema,
  sequence,
  TextSchema,
} from "./fields.ts";
import {
  ARTIFACT_KINDS,
  CONFIGURATIONS,
  CONFINEMENT_FAMILIES,
  CUSTODY_STATES,
  EVIDENCE_RANKS,
  EXTRA_EVIDENCE,
  evidenceList,
  GATES,
  INGRESS_STATES,
  LANES,
  PLAN_STATUSES,
} from "./vocabulary.ts";

const CONTEXT_ONLY = "Technology context is never a score or evidence.";

/** What a configuration is. Two of the sources repeat these fields. */
export const IDENTITY_ENTRIES = {
  configuration: v.picklist(CONFIGURATIONS),
  confinement_family: v.picklist(CONFINEMENT_FAMILIES),
  topology: TextSchema,
  device_project: ProjectSchema,
};

export const ExternalContextSchema = v.strictObject({
  evidence_rank: v.picklist(EVIDENCE_RANKS),
  source_ids: NamesSchema,
  diagnostic_evidence_state: TextSchema,
  technology_is_priority_score: fixed(false, CONTEXT_ONLY),
  technology_is_signal_evidence: fixed(false, CONTEXT_ONLY),
  technology_is_control_evidence: fixed(false, CONTEXT_ONLY),
});

export const CurrentEvidenceSchema = v.strictObject({
  evidence_state: TextSchema,
  semantic_ingress_state: v.picklist(INGRESS_STATES),
  producer_project: v.nullable(v.string()),
  source_schema: v.nullable(v.string()),
  adapter_api: v.nullable(v.string()),
  occurrence_ids: NamesSchema,
  physical_source_present: v.boolean(),
  portable_review_adapter_present: v.boolean(),
  qualified_observation: fixed(false, NOTHING_QUALIFIED),
  qualified_physical_phase: fixed(false, NOTHING_QUALIFIED),
});

export const DiagnosticPlanSchema = v.strictObject({
  structural_status: v.picklist(PLAN_STATUSES),
  custody_state: v.picklist(CUSTODY_STATES),
  observed_revision: v.nullable(hex(40)),
  fixture_sha256: v.nullable(Sha256Schema),
  missing_required_members: NamesSchema,
  affected_channel_ids: NamesSchema,
});

const ReadinessAxesSchema = v.strictObject({
  exact_configuration_identity: v.literal(true),
  external_context_present: v.literal(true),
  physical_source_present: v.boolean(),
  portable_review_adapter_present: v.boolean(),
  structural_plan_accepted: v.boolean(),
  exact_plan_fixture_custody: v.boolean(),
  complete_physical_evidence: fixed(false, NOTHING_QUALIFIED),
  control_admission: fixed(false, NOTHING_QUALIFIED),
});

const REVIEW_FIELDS = ["path", "source_review_id", "source_review_sha256"];

export const MaterializedRequestSchema = v.pipe(
  v.strictObject({
    api: TextSchema,
    envelope_sha256: Sha256Schema,
    path: v.exactOptional(TextSchema),
    request_id: Sha256Schema,
    schema: TextSchema,
    schema_version: v.picklist(["1.0.0", "1.1.0"]),
    source_review_id: v.exactOptional(Sha256Schema),
    source_review_sha256: v.exactOptional(Sha256Schema),
  }),
  v.check((request) => new Set(REVIEW_FIELDS.map((field) => field in request)).size === 1),
  v.metadata({ dependentRequired: Object.fromEntries(REVIEW_FIELDS.map((field) => [field, REVIEW_FIELDS])) }),
);

const ProducerRequestSchema = v.strictObject({
  requested_owner_project: ProjectSchema,
  artifact_kind: v.picklist(ARTIFACT_KINDS),
  required_evidence: sequence(evidenceList(), ...EXTRA_EVIDENCE.map((extra) => evidenceList(extra))),
  lane_blockers: NamesSchema,
  materialized_request: v.exactOptional(MaterializedRequestSchema),
  source_revision_required: v.literal(true),
  package_identity_required: v.literal(true),
  canonical_bytes_required: v.literal(true),
  independent_validation_required: v.literal(true),
});

/** One item of `configurations`. */
export const RowSchema = v.strictObject({
  ...IDENTITY_ENTRIES,
  intake_lane: v.picklist(LANES),
  next_gate: v.picklist(GATES),
  external_context: ExternalContextSchema,
  current_svc_evidence: CurrentEvidenceSchema,
  diagnostic_plan: DiagnosticPlanSchema,
  readiness_axes: ReadinessAxesSchema,
  observability_candidate_ids: NamesSchema,
  producer_request: ProducerRequestSchema,
  priority_score: v.pipe(v.null(), v.metadata({ description: "Rows are never scored." })),
  ...REVIEW_ONLY_ENTRIES,
});
export type Row = v.InferOutput<typeof RowSchema>;
