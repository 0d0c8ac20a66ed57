"""Ranking premises for the prover: a library's facts, or a problem's own axioms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from ntp_tf.library.embeddings import Model
from ntp_tf.library.index import Array, best
from ntp_tf.library.learned import Learned
from ntp_tf.library.library import Library
from ntp_tf.library.query import AxiomCache, Query, library_query, problem_query
from ntp_tf.library.selectors import NearestNeighbours, Selector, Signals, Union
from ntp_tf.logic.syntax import Formula, Statement


def named_selector(name: str, open_model: Callable[[str], Model]) -> Selector:
    """`knn`, `signals` or `model`. Only the last opens a model."""
    if name == "model":
        return Learned(open_model("premises"))
    return NearestNeighbours() if name == "knn" else Signals()


class _Lazy(Sequence[Statement]):
    """Statements that are fetched when asked for, since a prover reads only the first few."""

    def __init__(self, fetch: Callable[[int], Statement], rows: list[int]) -> None:
        self._fetch, self._rows = fetch, rows

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, at: int) -> Statement: ...
    @overload
    def __getitem__(self, at: slice) -> list[Statement]: ...
    def __getitem__(self, at: int | slice) -> Statement | list[Statement]:
        if isinstance(at, slice):
            return [self._fetch(row) for row in self._rows[at]]
        return self._fetch(self._rows[at])


@dataclass(frozen=True)
class Ranking:
    premises: Sequence[Statement]  # best first
    scores: Array  # the logit that each is needed
    scored: int  # how many a network scored
    candidates: int  # how many there were to rank


class Ranker:
    """Keep one for a whole command: it remembers the features and embeddings of axioms."""

    def __init__(self, selector: Selector, library: Library | None = None) -> None:
        """With a library, this also does the work that every goal would share."""
        self.selector, self.library = selector, library
        self._axioms = AxiomCache()
        if library is not None:
            library.index.masses, library.premises, library.position("")
            for learned in self._learned():
                learned.embeddings.of_library(library)

    def rank_library(self, goal: Formula, name: str | None = None, top: int = 2048) -> Ranking:
        """The library's best facts. A goal with a place in its order gets only earlier ones."""
        if self.library is None:
            raise ValueError("this ranker has no library")
        return self._rank(library_query(self.library, goal, name), self.library.statement, top)

    def rank_axioms(
        self, goal: Formula, axioms: Sequence[Statement], name: str | None = None
    ) -> Ranking:
        """All of `axioms`, given in the problem's order, helped by any library's proofs."""
        if not axioms:
            return Ranking([], np.zeros(0), 0, 0)
        query = problem_query(goal, self._axioms.prepared(axioms), self.library, name)
        return self._rank(query, axioms.__getitem__, len(axioms))

    def prepare(self, axioms: Sequence[Statement]) -> None:
        """Do now the part of `rank_axioms` that problems with these axioms will share."""
        texts = [axiom.formula for axiom in self._axioms.prepared(axioms)]
        for learned in self._learned():
            learned.embeddings.of_texts(texts)

    def _rank(self, query: Query, fetch: Callable[[int], Statement], top: int) -> Ranking:
        if not len(query.usable):
            return Ranking([], np.zeros(0), 0, 0)
        logits, scored = self.selector.score(query)
        places = best(logits, top)
        premises = _Lazy(fetch, query.usable[places].tolist())
        return Ranking(premises, logits[places], scored, len(logits))

    def _learned(self) -> list[Learned]:
        parts = self.selector.selectors if isinstance(self.selector, Union) else [self.selector]
        return [part for part in parts if isinstance(part, Learned)]
