"""The prover's guide, made of SavedModels and a library. Each part loads when first needed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ntp_tf.inference.models import Model, ModelLocation
from ntp_tf.logic.problem import Problem
from ntp_tf.logic.syntax import Statement
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.guidance import ClauseScorer, Premises, SizeScorer
from ntp_tf.prover.settings import Settings

if TYPE_CHECKING:
    from ntp_tf.library.library import Library
    from ntp_tf.library.ranker import Ranker


@dataclass(frozen=True)
class NetworkScorer:
    model: Model

    def score(self, conjecture: str, clauses: Sequence[str], budget: Budget) -> Sequence[float]:
        inputs = {"conjecture": [conjecture] * len(clauses), "clause": clauses}
        scores: list[float] = self.model.predict("serving_default", inputs)["score"].tolist()
        budget.meter.scored += len(clauses)
        return scores


@dataclass(frozen=True)
class ModelGuide:
    """Picklable until it is used, so that each worker process loads its own models."""

    models: ModelLocation | None = ModelLocation()  # None: sizes and signals stand in for networks
    library_folder: Path | None = None
    selector: str | None = None  # default: the premise model
    search: Settings | None = None  # default: the clause model's

    @property
    def has_library(self) -> bool:
        return self.library_folder is not None

    def settings(self, budget: Budget) -> Settings:
        with budget.meter.paused():
            return self._settings

    def clause_scorer(self, budget: Budget) -> ClauseScorer:
        with budget.meter.paused():
            return NetworkScorer(self._clause_model) if self.models else SizeScorer()

    def premises(self, problem: Problem, top: int, budget: Budget) -> Premises:
        with budget.meter.paused():
            from ntp_tf.prover.premises import rank_premises  # imports NumPy and SciPy

            ranker = self.ranker
            ranker.prepare(problem.included)
        return rank_premises(ranker, problem, top, budget)

    def facts_for(self, problem: Problem) -> Callable[[str], Sequence[Statement]]:
        """Looks up by name the library facts that a proof of `problem` may use."""
        if (library := self.library) is None:
            return lambda name: ()
        return partial(library.facts_named, goal_name=library.goal_name(problem))

    def without_models(self) -> ModelGuide:
        return replace(self, models=None, selector=None)

    @cached_property
    def library(self) -> Library | None:
        if self.library_folder is None:
            return None
        from ntp_tf.library.store import open_library

        return open_library(self.library_folder)

    @cached_property
    def ranker(self) -> Ranker:
        from ntp_tf.library.ranker import Ranker, named_selector

        models = self.models or ModelLocation()
        name = self.selector or ("model" if self.models else "signals")
        return Ranker(named_selector(name, models.open), self.library)

    @cached_property
    def _clause_model(self) -> Model:
        assert self.models is not None
        return self.models.open("clauses")

    @cached_property
    def _settings(self) -> Settings:
        return self.search or Settings.of(self._clause_model.info.settings if self.models else {})
