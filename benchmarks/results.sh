#!/bin/sh
# The proving figures of docs/results.md, in about 100 CPU-minutes:
#   benchmarks/results.sh MPTP2078 MIZAR40 TPTP_PROBLEMS OUT
set -eu
mptp=$1 mizar=$2 tptp=$3 out=$4

bench() {
    name=$1
    shift
    echo "== $name"
    ntp bench "$@" --jobs 2 --out "$out/$name"
}

bench modes bushy --corpus "$mptp" --split valid --time 1 -s E-auto -s pure \
    -s hybrid -s switched -s auto -s hybrid,networks=false -s switched,networks=false
bench chainy chainy --corpus "$mptp" --split test -s E-auto -s E-schedule -s knn -s auto
bench mizar40 mizar40 --corpus "$mizar" --split test --sample 150 -s E-auto,sample=20 -s knn -s auto
bench hard hard --corpus "$mizar" --split test --sample 30 -s knn -s auto
bench bushy bushy --corpus "$mptp" --split test -s E-auto -s auto -s auto,time=1 -s cold,sample=30
bench tptp tptp --corpus "$tptp" --split all -s E-auto -s auto
