#!/bin/sh
# Refits every number that the guard ships, from DATA/faithfulness/fit. usage: .scripts/refit-guard.sh DATA
# The first run takes about 35 minutes of CPU; with the models' answers cached, later ones take two.
set -eu
data=${1:?usage: .scripts/refit-guard.sh DATA}/faithfulness
PATH=$PWD/node_modules/.bin:$PATH
shipped=core/guard/calibration/shipped

calibrate() {
  name=$1
  shift
  bun apps/cli/main.ts calibrate "$data"/fit/*.jsonl --from-scratch --cache .cache/pairs --out "$shipped/$name.json" "$@"
}

calibrate lite --tier lite --fpr 0.3
calibrate edge --tier edge --fpr 0.25
calibrate full --tier full --fpr 0.15
calibrate any-model --tier full --fpr 0.15 --any-model
biome format --write "$shipped"
bun .scripts/fit-tasks.ts "$data"
