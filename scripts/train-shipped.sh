#!/usr/bin/env bash
# Train the kind of model that ships: scripts/train-shipped.sh DATASETS RUN [realmwp train options]
# DATASETS holds the files named below. Run it again to resume; add `--from MODEL` to go on from a model.
set -euo pipefail
data=$1 run=$2
shift 2
ape=$data/ape210k/valid.ape.json mawps=$data/mawps/mawps_single.json gsm=$data/gsm8k/train.jsonl
own=$(dirname "$run")/model-written
mkdir -p "$own"
python -m trainer.drills 14000 > "$own/drills.jsonl"
for part in en zh retold; do
    awk 'NR == 1 || FNR > 1' "$(dirname "$0")"/../trainer/written/"$part"_*.tsv > "$own/$part.tsv"
done
# Nothing of `retold` is set aside, since its other rows tell the same stories.
exec realmwp train --preset small --out "$run" \
    --train "$ape" "$data/math23k/train.jsonl" "$data/math23k-en/train.jsonl" "$mawps" "$gsm" \
    "$own/drills.jsonl" "$own/en.tsv" "$own/zh.tsv" "$own/retold.tsv" \
    --weights 1.5 1 0.25 1.2 0.4 0.3 2.5 2.5 2 --set variations=14000 \
    --valid "$data/math23k/valid.jsonl" "$data/math23k-en/valid.jsonl" \
    --set-aside "$ape" "$mawps" "$gsm" "$own/en.tsv" "$own/zh.tsv" \
    --exclude "$data/math23k/test.jsonl" "$data/math23k-en/test.jsonl" "$data/ape210k/test.ape.json" \
    "$data/svamp/SVAMP.json" "$data/gsm8k/test.jsonl" \
    "$@"
