"""How to search. A clause model carries these settings, since they are tuned together."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ntp_tf.errors import InputError
from ntp_tf.prover.encoding import CLAUSIFICATION
from ntp_tf.prover.strategies import AUTO, FOR_ROUNDS, STRATEGIES

Share = Annotated[float, Meta(gt=0, le=1)]
Count = Annotated[int, Meta(ge=1)]


class Mode(StrEnum):
    AUTO = "auto"  # the schedule
    E = "e"  # E alone
    PURE = "pure"  # the network picks every clause
    HYBRID = "hybrid"  # E's own queues pick some too
    SWITCHED = "switched"  # hybrid, and then E alone with the best lemmas


class Rounds(Struct, frozen=True, forbid_unknown_fields=True):
    first: Count = 6  # clauses that the network picks in the first round, at the least
    growth: Annotated[float, Meta(ge=1)] = 1.22  # of that number, each round
    threshold: float = -1.2  # clauses that score above it are picked beyond that number
    surplus: Annotated[float, Meta(ge=1)] = 5  # but only up to this many times the number
    own: Annotated[float, Meta(ge=0)] = 10  # E's picks for each of that number, if hybrid
    shortlist: Count = 300  # of the clauses that a round generates, the shortest are scored
    guided_share: Share = 0.7  # of the budget, if switched
    lemmas: Annotated[int, Meta(ge=0)] = 50  # handed to E at the switch


class Attempt(Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of a schedule."""

    mode: Mode = Mode.E
    strategy: str = AUTO  # E's, when it runs alone
    premises: Count | None = None  # keep only this many of the best
    weight: Annotated[float, Meta(gt=0)] = 1  # its part of the time


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    clausification: int = CLAUSIFICATION
    strategy: str = "mizar"  # E's, in rounds and in the searches that the model learned from
    rounds: Rounds = Rounds()
    # Slices for the single modes, and the schedules of `auto`, for few premises and for many.
    slices: tuple[Count, ...] = (32, 64, 16, 128, 256)
    small: tuple[Attempt, ...] = (Attempt(Mode.HYBRID), Attempt())
    large: tuple[Attempt, ...] = (
        *(Attempt(Mode.HYBRID, premises=n) for n in (32, 96)),
        *(Attempt(premises=n) for n in (16, 32, 64, 128, 256)),
    )

    def __post_init__(self) -> None:
        named = {self.strategy, *(attempt.strategy for attempt in (*self.small, *self.large))}
        if unknown := named - STRATEGIES.keys():
            raise ValueError(f"no strategy {unknown.pop()!r}; there are {', '.join(STRATEGIES)}")
        if self.strategy not in FOR_ROUNDS:
            raise ValueError(f"{self.strategy} may invent symbols, which rounds cannot allow")
        if self.clausification > CLAUSIFICATION:
            raise ValueError("the model needs a newer clausifier; upgrade ntp-tf")

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Settings":
        try:
            return msgspec.convert(stored, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"bad search settings: {error}") from None
