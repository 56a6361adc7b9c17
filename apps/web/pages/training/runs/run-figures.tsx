import type { VNode } from "preact";
import { hasEnded } from "../../../../../core/jobs/state-machine.ts";
import { bestOf } from "../../../../../core/spiking/training/best-epoch.ts";
import { Facts } from "../../../ui/facts.tsx";
import { duration, fixed, percent, whole } from "../format.ts";
import type { Run } from "./run.ts";
import type { LiveRun } from "./use-run.ts";

const STAGES: Record<string, string> = {
  hash: "Hashing the recordings",
  verify: "Checking the recordings",
  load: "Binning the recordings",
  train: "Training",
  refit: "Refitting on both parts",
};

export function RunFigures({ run, live }: { run: Run; live: LiveRun }): VNode {
  const [best, last] = [bestOf(live.epochs), live.epochs.at(-1)];
  const figure = (value: string, unit: string | undefined): VNode => (
    <>
      {value} {unit && <span>{unit}</span>}
    </>
  );
  return (
    <div class="panel">
      <Facts
        kind="figures"
        facts={[
          ["Best validation accuracy", figure(percent(best?.val_accuracy), best && `at epoch ${best.epoch}`)],
          ["Loss at that epoch", fixed(best?.val_loss)],
          ["Epochs", figure(whole(live.epochs.length), `of ${whole(run.config.epochs)}`)],
          ["Speed", figure(whole(last?.samples_per_second), last && "samples/s")],
        ]}
      />
      {!hasEnded(run.status) && <Progress live={live} />}
    </div>
  );
}

function Progress({ live: { progress, epochs, setup } }: { live: LiveRun }): VNode {
  const stage = progress ? (STAGES[progress.stage] ?? progress.stage) : "Starting";
  const speed = progress?.stage === "train" ? epochs.at(-1)?.samples_per_second : undefined;
  const samplesLeft = progress && setup && (progress.total - progress.done) * setup.train_samples;
  return (
    <div class="run-progress small muted" data-tone="info">
      <span>{stage}</span>
      <progress aria-label={stage} value={progress?.done ?? 0} max={progress?.total ?? 1} />
      {speed && samplesLeft ? <span>about {duration((1000 * samplesLeft) / speed)} left</span> : null}
    </div>
  );
}
