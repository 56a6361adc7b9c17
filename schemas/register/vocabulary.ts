// The closed value sets of register schema 1.2.0.

export const REGISTER_SCHEMA = "svc.reactor-producer-evidence-priority-register.v1";
export const REGISTER_VERSION = "1.2.0";

/** The four sources that a register is bound to, and the version that each must have. */
export const SOURCE_VERSIONS = {
  configuration_evidence_coverage: "1.1.0",
  diagnostic_plan_portfolio_status: "1.3.0",
  signal_occurrence_ledger: "1.0.0",
  technology_diagnostic_atlas: "1.1.0",
} as const;
export type SourceName = keyof typeof SOURCE_VERSIONS;
export const SOURCE_NAMES = Object.keys(SOURCE_VERSIONS) as SourceName[];

/** The five intake lanes, in `lane_order`. */
export const LANES = [
  "L0_qualify_existing_physical_source",
  "L1_extend_exercised_review_adapter",
  "L2_build_missing_diagnostic_plan",
  "L3_build_from_accepted_plan",
  "L4_repair_refused_plan_before_intake",
] as const;
export type Lane = (typeof LANES)[number];

export const GATES = [
  "complete_physical_source_qualification",
  "publish_versioned_diagnostic_plan",
  "supply_physical_producer_payload",
  "supply_physical_sample_envelope",
  "repair_plan_contract_then_supply_physical_sample_envelope",
] as const;
export type Gate = (typeof GATES)[number];

export const ARTIFACT_KINDS = [
  "configuration_specific_canonical_evidence_envelope",
  "configuration_specific_diagnostic_plan",
  "configuration_specific_diagnostic_plan_repair",
] as const;
export type ArtifactKind = (typeof ARTIFACT_KINDS)[number];

export const PLAN_STATUSES = ["accepted", "not_declared", "not_in_portfolio", "refused"] as const;
export type PlanStatus = (typeof PLAN_STATUSES)[number];

export const CUSTODY_STATES = [
  "architecture_only_no_plan",
  "not_in_portfolio",
  "producer_fix_required",
  "verified_public_producer_object",
] as const;
export type CustodyState = (typeof CUSTODY_STATES)[number];

export const INGRESS_STATES = ["not_declared", "verified_review_adapter"] as const;

export const EVIDENCE_RANKS = [
  "E5_integrated_fusion_observation",
  "E4_integrated_plasma_experiment",
  "E3_component_or_driver_experiment",
  "E2_engineering_or_facility_development",
  "E1_concept_or_simulation",
  "E0_no_qualifying_source",
] as const;

export const PHYSICAL_EVIDENCE = [
  "physical_sample",
  "phenomenon_identity",
  "reference",
  "clock_epoch",
  "observation_operator_or_calibration",
  "uncertainty",
  "validity",
  "quality",
  "provenance",
  "observability_gate",
] as const;

/** A request may ask for one of these as well as the ten physical items. */
export const EXTRA_EVIDENCE = ["plant_truth_state_semantics", "producer_evidence_state_semantics"] as const;
type ExtraEvidence = (typeof EXTRA_EVIDENCE)[number];
type Evidence = (typeof PHYSICAL_EVIDENCE)[number] | ExtraEvidence;

/** A request's `required_evidence`: the extra item, if any, stands between `validity` and `quality`. */
export function evidenceList(extra?: ExtraEvidence): Evidence[] {
  return PHYSICAL_EVIDENCE.flatMap((item) => (extra && item === "quality" ? [extra, item] : [item]));
}

export const CONFINEMENT_FAMILIES = [
  "beam_target",
  "electrostatic",
  "extension",
  "hybrid",
  "inertial",
  "magnetic_closed",
  "magnetic_open",
  "magneto_inertial",
  "self_magnetic",
] as const;

export const CONFIGURATIONS = [
  "beam_target",
  "colliding_beam",
  "conventional_tokamak",
  "cusp",
  "dense_plasma_focus",
  "field_reversed_configuration",
  "frc_compression_mif",
  "fusion_fission_hybrid",
  "gas_dynamic_mirror",
  "gridded_iec",
  "heliotron",
  "ion_beam_icf",
  "laser_icf_direct_drive",
  "laser_icf_fast_or_shock_ignition",
  "laser_icf_indirect_drive",
  "levitated_dipole",
  "maglif",
  "mechanical_or_liquid_liner_mif",
  "plasma_jet_mif",
  "polywell",
  "projectile_or_impact_icf",
  "pulsed_electron_beam_icf",
  "reversed_field_pinch",
  "svc.reactor_systems:lattice_confinement_fusion",
  "svc.reactor_systems:muon_catalysed_fusion",
  "sheared_flow_z_pinch",
  "simple_magnetic_mirror",
  "spherical_tokamak",
  "spheromak",
  "stellarator",
  "tandem_mirror",
  "theta_pinch",
  "torsatron",
  "z_pinch",
] as const;
export type Configuration = (typeof CONFIGURATIONS)[number];

export const UPSTREAM_PROJECTS = [
  "PROJ-BEAM-TARGET-CORE",
  "PROJ-DENSE-PLASMA-FOCUS-CORE",
  "PROJ-FRC-CORE",
  "PROJ-FUSION-CORE",
  "PROJ-FUSION-FISSION-HYBRID-CORE",
  "PROJ-ICF-BEAM-CORE",
  "PROJ-ICF-IMPACT-CORE",
  "PROJ-ICF-LASER-CORE",
  "PROJ-IEC-CORE",
  "PROJ-LATTICE-FUSION-CORE",
  "PROJ-LEVITATED-DIPOLE-CORE",
  "PROJ-MAGNETIC-CUSP-CORE",
  "PROJ-MIF-CORE",
  "PROJ-MIF-LINER-CORE",
  "PROJ-MIF-MAGLIF-CORE",
  "PROJ-MIF-PLASMA-JET-CORE",
  "PROJ-MIRROR-CORE",
  "PROJ-MUON-FUSION-CORE",
  "PROJ-RFP-CORE",
  "PROJ-SPHEROMAK-CORE",
  "PROJ-STELLARATOR-CORE",
  "PROJ-THETA-PINCH-CORE",
  "PROJ-TOKAMAK-CORE",
  "PROJ-Z-PINCH-CORE",
] as const;

/** How many projects each list of `project_scope` holds. */
export const SCOPE_SIZES = {
  diagnostic_plan_portfolio_projects: 22,
  registry_device_owner_projects: 23,
  upstream_reactor_projects: 24,
} as const;
