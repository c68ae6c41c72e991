#!/usr/bin/env bash
# Train the kind of model that ships: scripts/train-shipped.sh DATASETS RUN [realmwp train options]
# DATASETS holds the files named below. Run it again to resume; add `--from MODEL` to go on from a model.
set -euo pipefail
data=$1 run=$2
shift 2
here=$(dirname "$0") own=$(dirname "$run")/data
[ -d "$own" ] || python "$here/training_files.py" "$data" "$own"
python -m trainer.synthetic.drills 14000 > "$own/drills.jsonl"
for part in en zh retold; do
    awk 'NR == 1 || FNR > 1' "$here"/../trainer/synthetic/written/"$part"_*.tsv > "$own/$part.tsv"
done

files=() weights=()
passes() { weights+=("$1"); files+=("$2"); }
# Of rows that repeat, the last is kept, so the sets that give validation rows come late.
passes 1.2 "$data/unbiasedmwp/questions.jsonl"
passes 1.2 "$data/unbiasedmwp/train.jsonl"
passes 1.2 "$own/cm17k.jsonl"
passes 0.7 "$own/hmwp.jsonl"
passes 1.5 "$own/draw1k.jsonl"
passes 2 "$own/contests.jsonl"
passes 0.5 "$own/gsm8k-zh.jsonl"
passes 0.25 "$data/make/train.jsonl"
passes 0.15 "$data/multimwp/zh.jsonl"
passes 0.25 "$data/multimwp/en.jsonl"
passes 0.6 "$data/paramawps/train.jsonl"
passes 1 "$own/mawps-extra.jsonl"
passes 1.5 "$data/ape210k/valid.ape.json"
passes 0.8 "$data/math23k/train.jsonl"
passes 0.2 "$data/math23k-en/train.jsonl"
passes 0.7 "$data/mawps/mawps_single.json"
passes 1 "$data/gsm8k/train.jsonl"
passes 0.2 "$own/drills.jsonl"
passes 1.2 "$own/en.tsv"
passes 1.2 "$own/zh.tsv"
passes 1 "$own/retold.tsv"
for stories in "$here"/../trainer/synthetic/written/stories_*.tsv; do passes 2 "$stories"; done

exec python -m realmwp train --preset small --out "$run" --train "${files[@]}" --weights "${weights[@]}" \
    --set variations=26000 --set variation_weight=0.45 --set starter_weight=0.2 \
    --valid "$data"/{math23k,math23k-en}/valid.jsonl "$data/unbiasedmwp/valid.jsonl" "$own"/*-{even,valid}.jsonl \
    --set-aside "$data/ape210k/valid.ape.json" "$data/gsm8k/train.jsonl" "$own/en.tsv" "$own/zh.tsv" \
    --exclude "$data"/{math23k,math23k-en,gsm8k,unbiasedmwp,cm17k,hmwp,draw1k}/test.jsonl \
    "$data/ape210k/test.ape.json" "$data/svamp/SVAMP.json" "$own"/*-odd.jsonl \
    "$@"
