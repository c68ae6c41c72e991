#!/bin/sh
# Gets the programs that `make deploy-check` needs, from conda-forge, into .tools/deploy/bin.
set -eu
prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/deploy"

missing=
for program in kubectl kube-apiserver etcd weed docker-compose; do
    [ -x "$prefix/bin/$program" ] || command -v "$program" >/dev/null 2>&1 || missing="$missing $program"
done
[ -n "$missing" ] || exit 0

command -v micromamba >/dev/null 2>&1 || {
    echo "These are missing:$missing. Put them on PATH, or install micromamba and run this again." >&2
    exit 1
}
echo "Getting Kubernetes, etcd, SeaweedFS and Compose from conda-forge" >&2
micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    kubernetes-client kubernetes-server etcd seaweedfs docker-compose >&2
