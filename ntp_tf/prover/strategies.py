"""E's search strategies, by name."""

AUTO = "auto"
# What makes a run a round. It keeps every definition, for the later rounds' sake.
ROUND = ("--prefer-initial-clauses", "--no-preprocessing", "--no-eq-unfolding")

_COMMON = (
    *("--destructive-er", "--destructive-er-aggressive", "--strong-destructive-er"),
    *("--forward-context-sr", "--simul-paramod", "-F1"),
)
_LPO = ("-tLPO4", "-Garity")
# The clause queues that E's auto mode most often picks for Mizar problems.
_GOAL_QUEUES = (
    "-H(1*ConjectureRelativeSymbolWeight(SimulateSOS,0.5,100,100,100,100,1.5,1.5,1),"
    "4*ConjectureRelativeSymbolWeight(ConstPrio,0.1,100,100,100,100,1.5,1.5,1.5),"
    "1*FIFOWeight(PreferProcessed),"
    "1*ConjectureRelativeSymbolWeight(PreferNonGoals,0.5,100,100,100,100,1.5,1.5,1),"
    "4*Refinedweight(SimulateSOS,3,2,2,1.5,2))"
)

STRATEGIES: dict[str, tuple[str, ...]] = {
    AUTO: ("--auto",),
    "mizar": (
        *_COMMON,
        *_LPO,
        *("-WSelectMaxLComplexAvoidPosPred", "--sos-uses-input-types", _GOAL_QUEUES),
        *("--no-preprocessing", "--no-eq-unfolding"),
    ),
}
# Splitting invents symbols, and a later round would invent the same ones for something else.
FOR_ROUNDS = frozenset(
    name
    for name, flags in STRATEGIES.items()
    if not any(flag.startswith(("--auto", "--split")) for flag in flags)
)
