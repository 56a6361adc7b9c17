// tercet/spikes on Node and Bun: all that the portable entry offers, and the parts that need files.
export type { RunSummary, SeedsSummary } from "../../schemas/spiking/summary.ts";
export type { TrainingRequest } from "../../schemas/spiking/training-request.ts";
export { detectDataset } from "../../worker/events/detect-dataset.ts";
export { readContract } from "../../worker/events/documents.ts";
export { type LoadedSet, loadSamples } from "../../worker/events/load-samples.ts";
export { makeContract } from "../../worker/events/make-contract.ts";
export { makeManifest } from "../../worker/events/make-manifest.ts";
export { readRecording } from "../../worker/events/read-recording.ts";
export { verifyContract } from "../../worker/events/verify-root.ts";
export type { RunEvent } from "../../worker/spiking/run-events.ts";
export { readRun } from "../../worker/spiking/run-folder.ts";
export {
  type EvaluateRunOptions,
  type Evaluation,
  evaluateRun,
  predictRun,
} from "../../worker/spiking/score-run.ts";
export { type TrainRunOptions, trainRun } from "../../worker/spiking/train-run.ts";
export { runTrainingJob, type TrainingJob } from "../../worker/spiking/training-job.ts";
export { nativeWebgpuBackend as webgpuBackend } from "../../worker/webgpu/native-backend.ts";
export * from "./spikes.ts";
