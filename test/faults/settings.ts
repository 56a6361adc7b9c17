// How much each fault suite does. The defaults are a quick, fixed sample; .ci/soak asks for the full counts.
const numberOf = (name, fallback) => Number(process.env[name] || fallback);

export const SEED = numberOf("TERCET_FAULT_SEED", 1);
export const SCHEDULES = numberOf("TERCET_FAULT_SCHEDULES", 300);
export const KILL_ROUNDS = numberOf("TERCET_FAULT_KILLS", 5);
export const FUZZ_RUNS = numberOf("TERCET_FAULT_FUZZ", 1000);
export const CLUSTER_JOBS = numberOf("TERCET_FAULT_CLUSTER_JOBS", 30);
export const INGEST_KILLS = numberOf("TERCET_FAULT_INGEST_KILLS", 4);
