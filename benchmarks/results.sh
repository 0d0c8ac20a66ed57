#!/bin/sh
# The proving figures of docs/results.md, in about three CPU-hours:
#   benchmarks/results.sh MPTP2078 MIZAR40 TPTP_PROBLEMS DEEPMATH1_MODELS DEEPMATH2_MODELS OUT
set -eu
mptp=$1 mizar=$2 tptp=$3 stage1=$4 stage2=$5 out=$6

bench() {
    name=$1
    shift
    echo "== $name"
    # Exit status 1 reports a wrong answer, which the table then shows. E alone gives some.
    ntp bench "$@" --jobs 2 --out "$out/$name" || [ $? = 1 ]
}

bench chainy chainy --corpus "$mptp" --split test \
    -s E-auto -s E-schedule -s knn -s auto -s auto,networks=false
bench mizar40 mizar40 --corpus "$mizar" --split test \
    -s E-auto,sample=20 -s knn -s auto -s auto,networks=false,selector=knn,sample=100
bench bushy bushy --corpus "$mptp" --split test -s E-auto,time=10 -s E-schedule \
    -s auto -s auto,time=1 -s auto,time=1,networks=false -s cold,sample=30
bench tptp tptp --corpus "$tptp" --split all -s E-auto -s auto
bench hard hard --corpus "$mizar" --library "$out/mizar40/library" --split test -s knn -s auto
bench selectors hard --corpus "$mizar" --library "$out/mizar40/library" --split test --time 2 \
    -s "e,selector=$stage1" -s "switched,selector=$stage1" \
    -s "e,selector=$stage2" -s "switched,selector=$stage2" -s e -s switched
