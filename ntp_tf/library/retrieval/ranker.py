"""Ranking premises for the prover: a library's facts, or a problem's own axioms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import overload, override

import numpy as np

from ntp_tf.library.index import Array, best
from ntp_tf.library.library import Library
from ntp_tf.library.retrieval.network import NetworkSelector
from ntp_tf.library.retrieval.query import (
    Axiom,
    AxiomCache,
    Order,
    Tick,
    library_query,
    problem_query,
    untimed,
)
from ntp_tf.library.retrieval.selectors import Scores, Selector, Union, refined
from ntp_tf.library.retrieval.sieve import HUGE, KEPT, Sieve
from ntp_tf.logic.syntax import Formula, Statement


class _Lazy(Sequence[Statement]):
    """Statements that are fetched when asked for, since a prover reads only the first few."""

    def __init__(self, fetch: Callable[[int], Statement], rows: list[int]) -> None:
        self._fetch, self._rows = fetch, rows

    @override
    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, at: int) -> Statement: ...
    @overload
    def __getitem__(self, at: slice) -> list[Statement]: ...
    @override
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


_NOTHING = Ranking([], np.zeros(0), 0, 0)


def _ranking(scores: Scores, rows: Array, fetch: Callable[[int], Statement], top: int) -> Ranking:
    places = best(scores.logits, top)
    premises = _Lazy(fetch, rows[places].tolist())
    return Ranking(premises, scores.logits[places], scores.scored, len(rows))


class Ranker:
    """Keep one for a whole command: it remembers the features and embeddings of axioms."""

    def __init__(self, selector: Selector, library: Library | None = None) -> None:
        """With a library, this also does the work that every goal would share."""
        self.selector, self.library = selector, library
        self._axioms, self._sieve = AxiomCache(Axiom.of), Sieve()
        if library is not None:
            library.index.masses, library.premises, library.position("")
            for learned in self._learned():
                learned.embeddings.of_library(library)

    def rank_library(self, goal: Formula, name: str | None = None, top: int = 2048) -> Ranking:
        """The library's best facts. A goal with a place in its order gets only earlier ones."""
        if self.library is None:
            raise ValueError("this ranker has no library")
        query = library_query(self.library, goal, name)
        if not len(query.usable):
            return _NOTHING
        return _ranking(self.selector.score(query), query.usable, self.library.statement, top)

    def rank_axioms(
        self,
        goal: Formula,
        axioms: Sequence[Statement],
        name: str | None = None,
        tick: Tick = untimed,
        *,
        leading_up: bool = True,
    ) -> Ranking:
        """All of `axioms`, helped by any library's proofs. They may be `leading_up` to the goal."""
        if not axioms:
            return _NOTHING

        def score(some: Sequence[Statement]) -> Scores:
            query = problem_query(goal, self._axioms.prepared(some, tick), self.library, name)
            arbitrary = query.order is Order.LISTED and not leading_up
            return self.selector.score(query.without_order() if arbitrary else query)

        if len(axioms) <= HUGE:
            scores = score(axioms)
        else:
            coarse = self._sieve.logits(goal, axioms, tick, leading_up=leading_up)
            kept = np.sort(best(coarse, KEPT))
            fine, scored = score([axioms[place] for place in kept])
            scores = Scores(refined(coarse, kept, fine), scored)
        return _ranking(scores, np.arange(len(axioms)), axioms.__getitem__, len(axioms))

    def prepare(self, axioms: Sequence[Statement]) -> None:
        """Do now the part of `rank_axioms` that problems with these axioms will share."""
        if len(axioms) > HUGE:
            self._sieve.keys.prepared(axioms)
            return
        texts = [axiom.formula for axiom in self._axioms.prepared(axioms)]
        for learned in self._learned():
            learned.embeddings.of_texts(texts)

    def _learned(self) -> list[NetworkSelector]:
        parts = self.selector.selectors if isinstance(self.selector, Union) else [self.selector]
        return [part for part in parts if isinstance(part, NetworkSelector)]
