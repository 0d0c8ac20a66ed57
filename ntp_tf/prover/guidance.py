"""All that the prover knows of the networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ntp_tf.errors import SetupError
from ntp_tf.logic.problem import Problem
from ntp_tf.logic.syntax import Statement
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.settings import Settings


class GuidanceLostError(SetupError):
    """A model that was there at the start stopped answering. E goes on alone."""


class ClauseScorer(Protocol):
    def score(self, conjecture: str, clauses: Sequence[str], budget: Budget) -> Sequence[float]:
        """Higher for clauses more likely to be in a proof. Counts its work on `budget.meter`."""
        ...


@dataclass(frozen=True)
class Premises:
    ranked: Sequence[Statement]  # best first
    complete: bool  # these are all that the problem may use
    scores: Sequence[float] = ()


class Guide(Protocol):
    """Loads what it needs on first use, outside the problem's budget."""

    @property
    def has_library(self) -> bool: ...

    def settings(self, budget: Budget) -> Settings: ...

    def clause_scorer(self, budget: Budget, axioms: str = "") -> ClauseScorer:
        """For a search among `axioms`, which are written as a conjecture is."""
        ...

    def premises(self, problem: Problem, top: int, budget: Budget) -> Premises:
        """The best of the problem's axioms and of the library facts that it may use."""
        ...

    def without_models(self) -> "Guide":
        """The same library, with whatever can be done without a network."""
        ...


class SizeScorer:
    """Smaller is better: the yardstick for what a network adds to the same rounds."""

    NEUTRAL_SIZE = 16  # symbols; it scores 0, so that a threshold on logits means something

    def score(self, conjecture: str, clauses: Sequence[str], budget: Budget) -> Sequence[float]:
        return [(self.NEUTRAL_SIZE - sum(map(c.count, "(,|="))) / 4 for c in clauses]
