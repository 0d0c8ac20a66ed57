"""Premise selectors that need no network: k nearest neighbours, the blend, and unions.

A selector gives every usable fact of a query a score, and the higher the score, the sooner the
prover takes the fact.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ntp_tf.library.index import Array, best
from ntp_tf.library.retrieval.blend import retrieve
from ntp_tf.library.retrieval.query import Order, Query

STEP_DOWN = 1e-3  # between the last fact that a finer stage scored and the first that it did not


class Scores(NamedTuple):
    logits: Array  # for each usable fact, that it is needed
    scored: int = 0  # how many of them a network scored


class Selector(Protocol):
    def score(self, query: Query) -> Scores: ...


def refined(coarse: Array, places: Array, fine: Array) -> Array:
    """Put the facts at `places` first, by their `fine` scores; the rest keep their order."""
    scores = coarse.copy()
    scores[places] = -np.inf
    scores -= max(0.0, scores.max() - fine.min() + STEP_DOWN)
    scores[places] = fine
    return scores


class NearestNeighbours:
    """The most similar proved theorems vote for their proofs' premises, and similar facts for
    themselves. Scores are the logarithms of votes, not calibrated."""

    def __init__(self, neighbours: int = 160, power: float = 2, own_vote: float = 3) -> None:
        self.neighbours, self.power, self.own_vote = neighbours, power, own_vote

    def score(self, query: Query) -> Scores:
        votes = self.own_vote * query.overlap.similarity**self.power
        if known_proofs := query.known_proofs:
            nearest = best(known_proofs.similarity, self.neighbours)
            votes += (
                known_proofs.premises[nearest].T @ known_proofs.similarity[nearest] ** self.power
            )
        return Scores(np.log(votes[query.usable] + 1e-12))


class BlendSelector:
    """The linear blend that shortlists facts for the networks."""

    def score(self, query: Query) -> Scores:
        retrieved = retrieve(query)
        return Scores(refined(retrieved.first_logits, retrieved.places, retrieved.logits))


class Latest:
    """No selection, as a baseline: the facts just before the goal, whatever it says."""

    def score(self, query: Query) -> Scores:
        placed = query.order is not Order.UNKNOWN  # if not, the goal follows the last fact
        distance = query.distance[query.usable] if placed else len(query.index) - query.usable
        return Scores(-np.log1p(np.abs(distance)))


class Union:
    """Takes each selector's next best fact in turn. Scores are minus the logarithm of a rank."""

    def __init__(self, selectors: Sequence[Selector]) -> None:
        self.selectors = selectors

    def score(self, query: Query) -> Scores:
        scores = [selector.score(query) for selector in self.selectors]
        ranks = [np.argsort(np.argsort(-each.logits, kind="stable")) for each in scores]
        return Scores(-np.log1p(np.min(ranks, axis=0)), sum(each.scored for each in scores))
