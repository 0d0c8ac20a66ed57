"""Which attempts a mode makes, and how a budget is divided among them."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ntp_tf.prover.budget import Budget
from ntp_tf.prover.settings import Attempt, Mode, Settings

# With more axioms than this, a problem is treated like a goal with a library.
MANY_AXIOMS = 200
# What `auto` tries on a small problem before it loads a model: seconds, and share at the most.
OPENING = ((Attempt(), 0.03, 0.05), (Attempt(Mode.INSTANCES), 0.3, 0.2))


def opening(budget: Budget) -> Iterator[tuple[Attempt, Budget]]:
    for attempt, seconds, share in OPENING:
        yield attempt, budget.share(min(share, seconds / max(budget.seconds, 1e-9)))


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
