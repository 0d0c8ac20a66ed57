"""Which attempts a mode makes, and how a budget is divided among them.

A search that succeeds mostly does so early, so many short attempts that differ in their premises
and strategy prove more than one long one. A schedule lists them with weights. `auto` begins with
a brief opening that needs no model, and goes on with the schedule in `settings.py`.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ntp_tf.prover.budget import Budget
from ntp_tf.prover.encoding import Slice
from ntp_tf.prover.settings import Attempt, Mode, Settings
from ntp_tf.prover.strategies import AUTO, FINITE

# With more axioms than this, a problem is treated like a goal with a library.
MANY_AXIOMS = 200
# Beyond so many, ranking them twice would cost about as much as loading the models.
_RANKED_ONCE = 20_000
# Loading the models takes seconds, and most problems need none. Here a weight is the seconds.
_OPENING = (
    Attempt(weight=0.03),
    Attempt(Mode.INSTANCES, weight=0.25),
    Attempt(Mode.INSTANCES, FINITE, weight=0.02),
)
_LARGE_OPENING = (Attempt(Mode.E, "mizar", 16, 0.03), Attempt(Mode.INSTANCES, None, 48, 0.15))
_OPENING_SHARE = 0.25  # of the budget, at the most
# Instances suit case splits, which Horn clauses lack, and the networks have seen no such algebra.
_HORN = {"goal-prefixes": 3, "forward": 2, "unselected": 2, "goal-terms": 2, "kbo": 1, "lpo": 1}
_EQUATIONAL = {AUTO: 3, "unselected": 2, "kbo": 2, "lpo": 2, "goal-prefixes": 1}
HORN_SHARE = 0.6  # of the time that the opening leaves
CASE_SHARE = 0.55  # of the time for all of a goal's cases, for any but the last
# For the whole goal, on the premises that its cases needed.
JOINING = (
    Attempt(Mode.E, AUTO, weight=0.1),
    Attempt(Mode.INSTANCES, weight=0.5),
    Attempt(Mode.E, "ground", weight=0.3),
    Attempt(Mode.INSTANCES, "interleave", weight=0.5),
)
_SECONDS_PER_CLAUSE = 1e-4  # which a solver must at least look at


def opening(axioms: int, budget: Budget) -> tuple[Sequence[Attempt], float]:
    """What `auto` tries on a problem before it loads a model, and with what share of `budget`."""
    if axioms > _RANKED_ONCE:
        return (), 0
    attempts = _LARGE_OPENING if axioms > MANY_AXIOMS else _OPENING
    seconds = sum(attempt.weight for attempt in attempts)
    return attempts, min(_OPENING_SHARE, budget.fraction(seconds))


def for_horn(part: Slice) -> list[Attempt]:
    """More strategies of E, if no clause of a whole problem has two positive literals."""
    clauses = [clause.split("|") for clause in (*part.goals, *part.clauses)]
    positive = (sum(one[0] != "~" and "!=" not in one for one in clause) for clause in clauses)
    if part.arithmetic or max(positive, default=2) > 1:
        return []
    equational = all("=" in literal for clause in clauses for literal in clause)
    weights = _EQUATIONAL if equational else _HORN
    attempts = [Attempt(Mode.E, strategy, None, weight) for strategy, weight in weights.items()]
    return [*attempts, Attempt(Mode.INSTANCES, FINITE)]  # whose later try is now too short


def schedule_of(mode: Mode, settings: Settings, *, large: bool) -> Sequence[Attempt]:
    if mode is Mode.AUTO:
        return settings.large if large else settings.small
    return [Attempt(mode, premises=size) for size in settings.slices] if large else [Attempt(mode)]


def merged(schedule: Sequence[Attempt], axioms: int) -> list[Attempt]:
    """Join the attempts that become one and the same on a problem with so few axioms."""
    weights: dict[Attempt, float] = {}
    for attempt in schedule:
        size = attempt.premises if attempt.premises and attempt.premises < axioms else None
        same = replace(attempt, premises=size, weight=1)
        weights[same] = weights.get(same, 0) + attempt.weight
    return [replace(attempt, weight=weight) for attempt, weight in weights.items()]


def with_shares(schedule: Sequence[Attempt], whole: float = 1) -> Iterator[tuple[Attempt, float]]:
    """Each attempt's share of what is left when it starts, so that unused time passes on.

    Together they get the fraction `whole` of the budget.
    """
    kept = sum(attempt.weight for attempt in schedule) * (1 / whole - 1) if schedule else 0
    for i, attempt in enumerate(schedule):
        yield attempt, attempt.weight / (kept + sum(later.weight for later in schedule[i:]))


def attempt_budget(attempt: Attempt, budget: Budget, share: float) -> Budget:
    """With little time, a few attempts prove more than many that barely start."""
    return budget.share(max(share, budget.fraction(attempt.least)))


def stretched(share: Budget, clauses: int, budget: Budget) -> Budget:
    """Long enough for a solver to go through so many clauses, as far as `budget` allows."""
    needed = min(budget.meter.seconds + clauses * _SECONDS_PER_CLAUSE, budget.until_seconds)
    return Budget(max(share.until_seconds, needed), share.until_processed, share.meter)
