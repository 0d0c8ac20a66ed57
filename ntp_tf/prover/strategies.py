"""Search strategies, by name: the options with which E, cvc5 and Z3 are run.

One of E's strategies fixes a term ordering, which literals of a clause may take part in
inferences, and the queues that pick the next given clause. These came from a random search over
E's options on MPTP2078's training problems, keeping those that proved what the others missed.
Those for Horn problems are the greedy cover of a few candidates, on TPTP's problems and Twee's.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

AUTO = "auto"
SHORTEST = "shortest"  # for instances, where no clause is a distraction
MATCH = "match"
FINITE = "finite"  # for cvc5: look for a finite model, in place of instances
CASES = "cases"  # for `auto`: make a schedule's earlier attempts again, on each case of the goal
# What makes a run a round. It keeps every definition, for the later rounds' sake. AC handling is
# off because E 2.6 goes on citing an AC axiom after freeing it as redundant, as a lemma often is.
ROUND = (
    "--prefer-initial-clauses",
    "--no-preprocessing",
    "--no-eq-unfolding",
    "--ac-handling=None",
)

_COMMON = (
    *("--destructive-er", "--destructive-er-aggressive", "--strong-destructive-er"),
    *("--forward-context-sr", "--simul-paramod", "-F1"),
)
_LPO = ("-tLPO4", "-Garity")
_SUPPORT = "--sos-uses-input-types"
_NEAR_GOAL = (
    "1*ConjectureRelativeSymbolWeight(SimulateSOS,0.5,100,100,100,100,1.5,1.5,1),"
    "4*ConjectureRelativeSymbolWeight(ConstPrio,0.1,100,100,100,100,1.5,1.5,1.5),"
    "1*FIFOWeight(PreferProcessed)"
)
# The clause queues that E's auto mode most often picks for Mizar problems.
_GOAL_QUEUES = (
    f"-H({_NEAR_GOAL},"
    "1*ConjectureRelativeSymbolWeight(PreferNonGoals,0.5,100,100,100,100,1.5,1.5,1),"
    "4*Refinedweight(SimulateSOS,3,2,2,1.5,2))"
)
_GROUND_QUEUES = (
    f"-H({_NEAR_GOAL},"
    "1*ConjectureRelativeSymbolWeight(SimulateSOS,0.5,100,100,100,100,1.5,1.5,1),"
    "2*ConjectureGeneralSymbolWeight(PreferGroundGoals,100,100,100,50,50,10,50,1.5,1.5,1),"
    "2*Clauseweight(ConstPrio,1,3,1))"
)
# After the queues that Jakubuv and Urban evolved for Mizar with BliStrTune.
_PREFIX_QUEUES = (
    "-H(1*ConjectureTermPrefixWeight(DeferSOS,1,3,0.1,5,0,0.1,1,4),"
    "1*ConjectureTermPrefixWeight(DeferSOS,1,3,0.5,100,0,0.2,0.2,4),"
    "1*RelevanceLevelWeight2(PreferProcessed,0,1,2,1,1,1,200,200,2.5,9999.9,9999.9),"
    "1*StaggeredWeight(DeferSOS,1),1*SymbolTypeweight(DeferSOS,18,7,-2,5,9999.9,2,1.5),"
    "2*Clauseweight(PreferWatchlist,20,9999,4),"
    "2*ConjectureSymbolWeight(DeferSOS,9999,20,50,-1,50,3,3,0.5),2*StaggeredWeight(DeferSOS,2),"
    "3*ConjectureTermPrefixWeight(ConstPrio,1,3,0.2,10,0,1,1,1))"
)
_RARE_HEAVY = (*_COMMON, "-tKBO6", "-winvfreqrank", "-Ginvfreq", "-c1")
_OLDEST = "1*FIFOWeight(ConstPrio)"
_MIZAR = (*_COMMON, *_LPO, "-WSelectMaxLComplexAvoidPosPred", _SUPPORT, _GOAL_QUEUES)

STRATEGIES: dict[str, tuple[str, ...]] = {
    AUTO: ("--auto",),
    "mizar": (*_MIZAR, "--no-preprocessing", "--no-eq-unfolding"),
    "unfold": (*_MIZAR, "--presat-simplify"),
    "split": (*_MIZAR, "--presat-simplify", "--split-clauses=4", "--split-reuse-defs"),
    "prefix": (
        *_COMMON,
        *_LPO,
        "-WSelectComplexG",
        "--prefer-initial-clauses",
        "--presat-simplify",
        _PREFIX_QUEUES,
    ),
    SHORTEST: (
        *(*_COMMON, "-tKBO6", "-WSelectNewComplexAHP", "--prefer-initial-clauses"),
        *("--no-preprocessing", "--no-eq-unfolding"),
        "-H(1*Clauseweight(ByLiteralNumber,1,1,1),2*Clauseweight(ConstPrio,1,1,1))",
    ),
    "ground": (
        *(*_COMMON, "-tKBO6", "-warity", "-Garity", "-WSelectCQArNpEqFirst"),
        *("--prefer-initial-clauses", _SUPPORT, _GROUND_QUEUES),
    ),
    # For Horn problems, and the last three for equational ones too.
    "goal-prefixes": (
        *(*_RARE_HEAVY, "-WSelectComplexG"),
        "-H(4*ConjectureTermPrefixWeight(ConstPrio,1,3,0.2,10,0,1,1,1),"
        f"2*Clauseweight(ConstPrio,1,1,1),{_OLDEST})",
    ),
    "goal-terms": (
        *(*_RARE_HEAVY, "-WSelectComplexG"),
        f"-H(6*ConjectureRelativeTermWeight(ConstPrio,1,3,0.1,100,100,100,100,1,1,1,1),{_OLDEST})",
    ),
    "forward": (
        *(*_RARE_HEAVY, "-WSelectSmallestNegLit"),
        f"-H(4*Clauseweight(ConstPrio,2,1,1),{_OLDEST})",
    ),
    "unselected": (
        *(*_RARE_HEAVY, "-WNoSelection"),
        "-H(8*Refinedweight(PreferGoals,1,2,2,2,2),8*Refinedweight(PreferNonGoals,2,1,2,2,2),"
        f"{_OLDEST})",
    ),
    "kbo": (
        *(*_COMMON, "-tKBO6", "-wconstant", "-Garity", "-WSelectComplexG"),
        f"-H(12*Clauseweight(ConstPrio,1,1,1),{_OLDEST})",
    ),
    "lpo": (
        *(*_COMMON, "-tLPO4", "-Gunary_first", "-WSelectComplexG"),
        f"-H(12*Orientweight(ConstPrio,2,1,2,1,1),{_OLDEST})",
    ),
}
# Splitting invents symbols, and a later round would invent the same ones for something else.
FOR_ROUNDS = frozenset(
    name
    for name, flags in STRATEGIES.items()
    if not any(flag.startswith(("--auto", "--split")) for flag in flags)
)

# cvc5's options. With `enum-inst` it tries every known term once matching runs dry.
INSTANTIATIONS: dict[str, tuple[str, ...]] = {
    MATCH: ("enum-inst true",),
    "interleave": ("enum-inst true", "enum-inst-interleave true"),
    "multi": ("enum-inst true", "multi-trigger-when-single true", "multi-trigger-priority true"),
    "wide": ("enum-inst true", "trigger-sel all"),
}


class Steering(NamedTuple):
    """How the premise model steers Z3's instantiation; see `instances.py`."""

    eager: int  # dearer instances wait until the cheaper ones have run dry
    by_rank: float = 0  # a premise costs so much for each doubling of its rank
    by_score: float = 0  # and so much for each unit by which its logit is below zero
    base: float = 0.5
    more: tuple[str, ...] = ()  # of Z3's options

    @property
    def options(self) -> tuple[str, ...]:
        matching_only = ("auto_config false", "smt.mbqi false")
        return (*matching_only, f"smt.qi.eager_threshold {self.eager}", *self.more)

    @property
    def even_cost(self) -> int:
        """For the ablation. Three levels of instances do better than Z3's own ten."""
        return max(1, self.eager // 3)

    def costs(self, scores: Sequence[float]) -> list[int]:
        return [
            int(max(1, self.base + self.by_rank * math.log2(rank) - self.by_score * score))
            for rank, score in enumerate(scores, 1)
        ]


STEERED = {
    "scored-deep": Steering(8, by_score=1, more=("pi.decompose_patterns false",)),
    "scored-flat": Steering(4, by_score=0.6, base=0, more=("smt.case_split 3",)),
    "scored-long": Steering(14, by_score=0.8),
    "exhaustive": Steering(20, by_score=0.3),  # for so few premises that matching runs dry
    "ranked": Steering(6, by_rank=1, base=-2),
    "ranked-deep": Steering(9, by_rank=1.4, base=-3, more=("smt.phase_selection 0",)),
}
