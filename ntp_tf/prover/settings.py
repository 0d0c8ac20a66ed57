"""How to search. A clause model carries these settings, since they are tuned together."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ntp_tf.errors import InputError
from ntp_tf.prover.encoding import CLAUSIFICATION
from ntp_tf.prover.strategies import (
    AUTO,
    CASES,
    FINITE,
    FOR_ROUNDS,
    INSTANTIATIONS,
    MATCH,
    STEERED,
    STRATEGIES,
)

type Share = Annotated[float, Meta(gt=0, le=1)]
type Count = Annotated[int, Meta(ge=1)]


class Mode(StrEnum):
    AUTO = "auto"  # the schedule
    E = "e"  # E alone
    PURE = "pure"  # the network picks every clause
    HYBRID = "hybrid"  # E's own queues pick some too
    SWITCHED = "switched"  # hybrid, and then E alone with the best lemmas
    INSTANCES = "instances"  # E refutes the ground instances that cvc5 or Z3 proposes


class Rounds(Struct, frozen=True, forbid_unknown_fields=True):
    first: Count = 6  # clauses that the network picks in the first round, at the least
    growth: Annotated[float, Meta(ge=1)] = 1.25  # of that number, each round
    threshold: float = -1.2  # clauses that score above it are picked beyond that number
    surplus: Annotated[float, Meta(ge=1)] = 5  # but only up to this many times the number
    own: Annotated[float, Meta(ge=0)] = 25  # E's picks for each of that number, if hybrid
    shortlist: Count = 600  # of the clauses that a round generates, the simplest are scored
    guided_share: Share = 0.7  # of the budget, if switched
    lemmas: Annotated[int, Meta(ge=0)] = 50  # handed to E at the switch


class Attempt(Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of a schedule."""

    mode: Mode = Mode.E
    strategy: str | None = None  # E's, or one for instances. Default in rounds: the model's.
    premises: Count | None = None  # keep only this many of the best
    weight: Annotated[float, Meta(gt=0)] = 1  # its part of the time
    least: Annotated[float, Meta(gt=0)] = 0.03  # seconds, however small that part is
    erased: bool = False  # search without type tags, if there are any; see `type_tags.py`

    @property
    def label(self) -> str:
        strategy = self.strategy or (AUTO if self.mode is Mode.E else None)
        label = f"{self.mode}:{strategy}" if strategy else self.mode.value
        return f"{label}+erased" if self.erased else label

    def __post_init__(self) -> None:
        if self.erased and (self.mode not in (Mode.E, Mode.INSTANCES) or self.strategy == FINITE):
            raise ValueError(f"{self.label}: only E alone and instances can search without tags")
        if self.mode is Mode.INSTANCES:
            _check_name(self.strategy or MATCH, [*INSTANTIATIONS, *STEERED, FINITE])
        elif self.strategy and (self.mode, self.strategy) != (Mode.AUTO, CASES):
            _check_strategy(self.strategy, in_rounds=self.mode is not Mode.E)


def _check_name(name: str, strategies: Collection[str]) -> None:
    if name not in strategies:
        raise ValueError(f"no strategy {name!r}; there are {', '.join(strategies)}")


def _check_strategy(name: str, *, in_rounds: bool) -> None:
    _check_name(name, STRATEGIES)
    if in_rounds and name not in FOR_ROUNDS:
        raise ValueError(f"{name} may invent symbols, which rounds cannot allow")


# Short, different attempts prove more than one long one. These lead with those that prove most
# validation problems soonest, go on with longer attempts, and end with E on everything, for other
# domains and for models. A small problem has had its opening already.
_SMALL = (
    Attempt(Mode.E, "ground", 24, 1),
    Attempt(Mode.E, "unfold", 12, 1),
    Attempt(Mode.INSTANCES, MATCH, 8, 1),
    Attempt(Mode.INSTANCES, "multi", None, 3),
    Attempt(Mode.E, "mizar", 16, 1),
    Attempt(Mode.INSTANCES, "exhaustive", None, 3),
    Attempt(Mode.E, "mizar", 8, 1),
    Attempt(Mode.INSTANCES, FINITE, None, 1.5),
    Attempt(Mode.INSTANCES, MATCH, 32, 4),
    Attempt(Mode.E, "ground", None, 2),
    Attempt(Mode.AUTO, CASES, None, 9),
    Attempt(Mode.HYBRID, None, None, 7),
    Attempt(Mode.E, "kbo", None, 3),
    Attempt(Mode.INSTANCES, MATCH, 16, 3),
    Attempt(Mode.INSTANCES, "scored-deep", None, 1.5),
    Attempt(Mode.INSTANCES, "interleave", None, 4),
    Attempt(Mode.E, "prefix", None, 2),
    Attempt(Mode.INSTANCES, "wide", None, 5),
    Attempt(Mode.E, AUTO, None, 10),
)
_LARGE = (
    Attempt(Mode.E, "mizar", 16, 0.5),
    Attempt(Mode.INSTANCES, "scored-deep", 80, 1.7, least=0.09),
    Attempt(Mode.INSTANCES, MATCH, 32, 2, least=0.12),
    Attempt(Mode.INSTANCES, "ranked-deep", 160, 3, least=0.2),
    Attempt(Mode.INSTANCES, MATCH, 10, 1.2),
    Attempt(Mode.E, "ground", 64, 1.2),
    Attempt(Mode.AUTO, CASES, None, 9),
    Attempt(Mode.INSTANCES, "exhaustive", 20, 1.5),
    Attempt(Mode.INSTANCES, MATCH, 80, 4.5, least=0.2),
    Attempt(Mode.E, "prefix", 28, 1),
    Attempt(Mode.INSTANCES, "scored-flat", 48, 1.5),
    Attempt(Mode.INSTANCES, MATCH, 24, 2.5),
    Attempt(Mode.INSTANCES, "ranked", 256, 3.5),
    Attempt(Mode.INSTANCES, "multi", 56, 3),
    Attempt(Mode.INSTANCES, "scored-deep", 512, 6),
    Attempt(Mode.E, "split", 20, 1.5),
    Attempt(Mode.INSTANCES, "scored-long", 40, 1.5),
    Attempt(Mode.INSTANCES, "wide", 24, 1.5),
    Attempt(Mode.INSTANCES, MATCH, 160, 6),
    Attempt(Mode.E, AUTO, 32, 1),
    Attempt(Mode.E, AUTO, 1024, 2),
    Attempt(Mode.E, AUTO, None, 2),
)
_TAGGED = (
    Attempt(Mode.E, "mizar", 16, 0.4),
    Attempt(Mode.INSTANCES, "scored-deep", 80, 1.5, least=0.09, erased=True),
    Attempt(Mode.E, AUTO, 24, 1.5, least=0.08, erased=True),
    Attempt(Mode.INSTANCES, MATCH, 32, 2, least=0.12),
    Attempt(Mode.E, "ground", 128, 2.5, least=0.12, erased=True),
    Attempt(Mode.INSTANCES, "ranked-deep", 160, 2.5, least=0.15, erased=True),
    Attempt(Mode.E, "ground", 32, 2, erased=True),
    Attempt(Mode.E, "prefix", 48, 2, erased=True),
    Attempt(Mode.INSTANCES, "ranked", 256, 3, erased=True),
    Attempt(Mode.E, "unfold", 256, 3, erased=True),
    Attempt(Mode.INSTANCES, MATCH, 10, 1),
    Attempt(Mode.E, "ground", 64, 1),
    Attempt(Mode.E, "goal-terms", 64, 2, erased=True),
    Attempt(Mode.INSTANCES, MATCH, 80, 3),
    Attempt(Mode.E, "split", 48, 2, erased=True),
    Attempt(Mode.INSTANCES, "wide", 24, 2),
    Attempt(Mode.E, AUTO, 96, 3, erased=True),
    Attempt(Mode.INSTANCES, "scored-deep", 512, 4, erased=True),
    Attempt(Mode.E, AUTO, 32, 2),
    Attempt(Mode.E, AUTO, None, 2),
)


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    clausification: int = CLAUSIFICATION
    strategy: str = "mizar"  # E's, in rounds and in the searches that the model learned from
    rounds: Rounds = Rounds()
    steering: bool = True  # false: Z3's instances cost the same, whatever their premise's score
    # Slices for the single modes, and the schedules of `auto`: for few premises, for many, and for
    # many with type tags.
    slices: tuple[Count, ...] = (32, 64, 16, 128, 256)
    small: tuple[Attempt, ...] = _SMALL
    large: tuple[Attempt, ...] = _LARGE
    tagged: tuple[Attempt, ...] = _TAGGED

    def __post_init__(self) -> None:
        _check_strategy(self.strategy, in_rounds=True)
        if self.clausification > CLAUSIFICATION:
            raise ValueError("the model needs a newer clausifier; upgrade ntp-tf")

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Settings":
        try:
            return msgspec.convert(stored, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"bad search settings: {error}") from None
