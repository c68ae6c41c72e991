#!/usr/bin/env bash
# The paper's ablation at a small equal budget: scripts/ablate.sh MATH23K RUNS [EPOCHS]
set -euo pipefail
data=$1 runs=$2 epochs=${3:-5}
mkdir -p "$runs"
head -n 5000 "$data/train.jsonl" > "$runs/train.jsonl"

run() {
    name=$1
    shift
    realmwp train --preset tiny --set notation=literal --set as_published=true --set k=1 --set beam=1 \
        --train "$runs/train.jsonl" --exclude "$data/valid.jsonl" "$data/test.jsonl" \
        --epochs "$epochs" --out "$runs/$name" "$@" >&2
    echo "$name"
    realmwp evaluate "$data/valid.jsonl" --model "$runs/$name/model" --memory "$runs/$name/memory" --json
}

run whole
run no-normalise --no-normalise
run no-copy --no-copy
run no-memory --no-memory
run none --no-normalise --no-copy --no-memory
