"""Which attempts a mode makes, and how a budget is divided among them."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ntp_tf.prover.budget import Budget
from ntp_tf.prover.settings import Attempt, Mode, Settings

# With more axioms than this, a problem is treated like a goal with a library.
MANY_AXIOMS = 200
# `auto` gives E this much before any model is loaded.
FIRST_TRY_SECONDS, FIRST_TRY_SHARE = 0.06, 0.1


def first_try(budget: Budget) -> Budget:
    return budget.share(min(FIRST_TRY_SHARE, FIRST_TRY_SECONDS / max(budget.seconds, 1e-9)))


def schedule_of(mode: Mode, settings: Settings, *, large: bool) -> Sequence[Attempt]:
    if mode is Mode.AUTO:
        return settings.large if large else settings.small
    return [Attempt(mode, premises=size) for size in settings.slices] if large else [Attempt(mode)]


def fitted(schedule: Sequence[Attempt], axioms: int) -> list[Attempt]:
    """Join the attempts that become one and the same on a problem with so few axioms."""
    weights: dict[Attempt, float] = {}
    for attempt in schedule:
        size = attempt.premises if attempt.premises and attempt.premises < axioms else None
        same = replace(attempt, premises=size, weight=1)
        weights[same] = weights.get(same, 0) + attempt.weight
    return [replace(attempt, weight=weight) for attempt, weight in weights.items()]


def with_shares(schedule: Sequence[Attempt]) -> Iterator[tuple[Attempt, float]]:
    """Each attempt's share of what is left when it starts, so that unused time passes on."""
    for i, attempt in enumerate(schedule):
        yield attempt, attempt.weight / sum(later.weight for later in schedule[i:])
