#!/usr/bin/env bash
# Train the kind of model that ships: scripts/train-shipped.sh DATASETS RUN [realmwp train options]
# DATASETS holds the files named below. Run it again to resume; add `--from MODEL` to go on from a model.
set -euo pipefail
data=$1 run=$2
shift 2
ape=$data/ape210k/valid.ape.json mawps=$data/mawps/mawps_single.json gsm=$data/gsm8k/train.jsonl
drills=$(dirname "$run")/drills.jsonl
mkdir -p "$(dirname "$run")"
python -m trainer.drills 14000 > "$drills"
exec realmwp train --preset small --out "$run" \
    --train "$ape" "$data/math23k/train.jsonl" "$data/math23k-en/train.jsonl" "$mawps" "$gsm" "$drills" \
    --weights 1.3 1 0.35 1.2 0.4 0.5 --set variations=14000 \
    --valid "$data/math23k/valid.jsonl" "$data/math23k-en/valid.jsonl" \
    --set-aside "$ape" "$mawps" "$gsm" \
    --exclude "$data/math23k/test.jsonl" "$data/math23k-en/test.jsonl" "$data/ape210k/test.ape.json" \
    "$data/svamp/SVAMP.json" "$data/gsm8k/test.jsonl" \
    "$@"
