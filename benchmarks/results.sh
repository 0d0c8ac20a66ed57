#!/bin/sh
# The proving figures of docs/results.md:
#   benchmarks/results.sh DATA OUT [RUN...]
# DATA holds the corpora mptp2078, mizar40 and hol4, and these folders of problems:
#   tptp         a sample of the TPTP library
#   horn         its unsatisfiable Horn problems without equality, of up to 200 clauses and 40 kB,
#                that `tptp` lacks (from CronosC/FOL_Tableaux_Solver, data/tptp/cnf)
#   arithmetic   its domain ARI
#   tf0, tf1     GRUNGE's problems that end in _1 and in _3
#   why3         what `why3 prove -a split_vc -D tptp-tff1 -o why3 FILE` writes for Why3's examples
#   why3e        the same with `-D eprover`, which encodes the polymorphism that E cannot read
# A RUN is one of the names below; the default is all but `selectors` and `slices`. Vampire must be
# on PATH, and the machine idle, since it counts time by the clock. A stopped run resumes.
#   JOBS       problems at once, one core each (default: 2)
#   LIBRARIES  where the libraries mptp2078, mizar40 and hol4 are, or are built (default: OUT)
#   DEEPMATH1, DEEPMATH2   the folders of the two DeepMath models, for the last two
set -eu
data=$1 out=$2
mptp=$data/mptp2078 mizar=$data/mizar40 hol4=$data/hol4
shift 2
[ $# -gt 0 ] || set -- chainy mizar40 hard hol4 longer bushy tptp horn arithmetic tf0 tf1 why3 why3e
libraries=${LIBRARIES:-$out}

bench() {
    # Exit status 1 reports a wrong answer, which the table then shows. E alone gives some.
    ntp bench "$@" --jobs "${JOBS:-2}" --out "$out/$run" || [ $? = 1 ]
}

# with_library SUITE CORPUS LIBRARY OPTION...
with_library() {
    suite=$1 corpus=$2 library=$libraries/$3
    shift 3
    [ -d "$library" ] || ntp library build "$corpus" --out "$library"
    bench "$suite" --corpus "$corpus" --library "$library" --split test "$@"
}

for run; do
    echo "== $run"
    case $run in
    chainy)
        with_library chainy "$mptp" mptp2078 -s hammer -s auto -s auto,networks=false \
            -s auto,time=0.5 -s cold,sample=50 ;;
    mizar40)
        with_library mizar40 "$mizar" mizar40 -s hammer -s auto -s auto,networks=false,sample=100 \
            -s auto,time=0.5 -s cold,sample=50 ;;
    hard)
        with_library hard "$mizar" mizar40 --sample 300 -s hammer -s auto -s auto,steering=false ;;
    longer)
        with_library chainy "$mptp" mptp2078 --sample 40 --time 30 -s hammer -s auto ;;
    hol4)
        with_library hol4 "$hol4" hol4 -s hammer -s auto -s auto,networks=false,sample=100 \
            -s auto,steering=false -s auto,time=1 -s cold,sample=50 \
            -s hammer,library=false -s auto,library=false ;;
    bushy)
        bench bushy --corpus "$mptp" --split test -s vampire -s cvc5 -s auto -s cold,sample=50 \
            -s auto,networks=false,selector=model ;;
    tptp)
        bench tptp --corpus "$data/tptp" --split all -s vampire -s cvc5 -s auto ;;
    horn)
        bench tptp --corpus "$data/horn" --split test -s vampire -s auto ;;
    arithmetic | tf0 | tf1)
        bench tptp --corpus "$data/$run" --split test --sample 100 --time 2 \
            -s vampire -s cvc5 -s auto ;;
    why3)
        bench tptp --corpus "$data/why3" --split test --sample 60 --time 2 -s cvc5 -s auto ;;
    why3e)
        bench tptp --corpus "$data/why3e" --split test --sample 60 --time 2 -s E-auto ;;
    selectors)
        with_library hard "$mizar" mizar40 --time 1 --sample 300 -s E-auto \
            -s e,selector=latest -s switched,selector=latest \
            -s "e,selector=$DEEPMATH1" -s "switched,selector=$DEEPMATH1" \
            -s "e,selector=$DEEPMATH2" -s "switched,selector=$DEEPMATH2" ;;
    slices)
        with_library mizar40 "$mizar" mizar40 --time 1 \
            -s e,selector=knn -s "e,selector=$DEEPMATH2" -s "e,selector=knn+$DEEPMATH2" ;;
    *)
        echo "no run named $run" >&2
        exit 2 ;;
    esac
done
