"""Cheap evidence that a fact is needed, in two passes. No signal depends on what a name means.

The first pass covers every usable fact. The second covers a pool of the best, and relates each
to the others: a typing fact is needed because another premise brings in its symbol.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ntp_tf.library.features import NEGATIVE, POSITIVE, Family
from ntp_tf.library.index import Array, best, with_entries
from ntp_tf.library.query import Order, Precedents, Query

NEIGHBOURS = 256
SINE_TOLERANCE, SINE_DEPTH = 1.5, 3
OFFSETS = 48  # how far back an analogous proof's use of the facts just before it is followed
VOTE_SIGNALS = 9


def scaled_log(values: Array, floor: float) -> Array:
    """Zero at zero, and one at a hundred times `floor`."""
    logs: Array = np.log1p(values * np.float32(1 / floor)) * np.float32(1 / np.log(101))
    return logs


def first_pass(query: Query) -> Array:
    """One line for each signal, one column for each usable fact."""
    rows, overlap = query.usable, query.overlap
    similarity, distance = overlap.similarity[rows], query.distance[rows]
    signals = [
        np.ones(len(rows), np.float32),
        similarity,
        scaled_log(similarity, 0.01),
        np.sqrt(overlap.analogy[rows]),
        overlap.covered[rows],
        overlap.symbols_covered[rows],
        scaled_log(overlap.symbols_missing[rows], 0.05),
        np.sqrt(overlap.symbols_missing[rows]),
        scaled_log(overlap.rare_symbols[rows], 0.005),
        scaled_log(query.index.masses[0][rows], 0.1),
        np.full(len(rows), np.log(len(rows) + 1) / 10, np.float32),
    ]
    if query.order is Order.UNKNOWN:
        signals += [np.zeros_like(distance)] * 2
    else:
        signals += [1 / np.sqrt(distance), 1 - np.log(distance) / 10]
    votes = _votes(query.precedents, rows) if query.precedents else None
    return np.stack([*signals, *(votes or [np.zeros_like(distance)] * VOTE_SIGNALS)])


def kernels(precedents: Precedents) -> Array:
    """Ways to weigh the proved theorems as the goal's neighbours. Each sums to at most 1."""
    similarity = precedents.similarity
    nearest = best(similarity, NEIGHBOURS)
    wide = np.zeros_like(similarity)
    wide[nearest] = similarity[nearest] ** 2
    narrow = np.square(np.square(wide))
    close = np.zeros_like(similarity)
    if precedents.distance is not None:
        close = precedents.visible * (3 + np.abs(precedents.distance)) ** np.float32(-1.5)
    analogous = np.square(np.square(precedents.analogy)) * similarity
    weights = np.stack(
        [wide, narrow, close, np.sqrt(close) * similarity**2, analogous, precedents.rare_symbols]
    )
    weights /= weights.sum(axis=1, keepdims=True) + np.float32(1e-9)
    return weights


def _votes(precedents: Precedents, rows: Array) -> list[Array]:
    weights = np.concatenate([kernels(precedents), [precedents.visible, precedents.similarity]])
    *shares, uses, liking = (precedents.premises.T @ weights.T)[rows].T
    return [
        *(scaled_log(share, 0.002) for share in shares),
        scaled_log(uses, 1),
        scaled_log(uses / precedents.visible.sum(), 0.001),
        np.sqrt(liking / (uses + np.float32(0.5))),  # how like the goal the fact's users are
    ]


@dataclass(frozen=True)
class Pool:
    """Some facts' features, in columns of their own."""

    rows: Array
    polarities: csr_array
    has: csr_array
    triggers: csr_array  # SInE's: a fact's rarest symbols
    family: Array
    idf: Array
    frequency: Array
    in_goal: Array  # polarities

    @classmethod
    def of(cls, query: Query, rows: Array) -> "Pool":
        index = query.index
        matrix = index.by_formula[rows]
        seen = np.zeros(matrix.shape[1], bool)
        seen[matrix.indices] = seen[query.overlap.columns] = True
        columns = np.flatnonzero(seen)
        local = np.empty(len(seen), np.int32)
        local[columns] = np.arange(len(columns))
        shape = (len(rows), len(columns))
        polarities = csr_array((matrix.data, local[matrix.indices], matrix.indptr), shape)
        in_goal = np.zeros(len(columns), np.uint8)
        in_goal[local[query.overlap.columns]] = query.overlap.polarities
        family, frequency = index.family[columns], index.frequency[columns]
        # Every formula has a feature, its outline, so that no row is empty.
        counts = np.where(family == Family.SYMBOL, frequency, np.nan)[polarities.indices]
        rarest = np.fmin.reduceat(counts, matrix.indptr[:-1])
        triggers = counts <= SINE_TOLERANCE * np.repeat(rarest, np.diff(matrix.indptr))
        has = with_entries(polarities, np.ones(matrix.nnz, np.float32))
        triggered = with_entries(polarities, triggers.astype(np.float32))
        return cls(rows, polarities, has, triggered, family, index.idf[columns], frequency, in_goal)

    def in_play(self, belief: Array) -> Array:
        """How likely each feature is to be in the goal or in a needed fact."""
        return np.where(self.in_goal > 0, 1, -np.expm1(-(self.has.T @ belief)))

    def with_polarity(self, polarity: int) -> csr_array:
        return with_entries(self.has, (self.polarities.data & polarity > 0).astype(np.float32))


def second_pass(query: Query, pool: Pool, belief: Array) -> Array:
    """Further signals for a pool, given how likely the first pass found each fact."""
    return np.stack(
        [
            *_matches(pool),
            *_reach(pool, belief),
            *_use(query, pool, belief),
            scaled_log(np.arange(len(belief), dtype=np.float32), 5),  # pools are sorted
        ]
    ).astype(np.float32)


def _matches(pool: Pool) -> list[Array]:
    """How much of the fact the goal has and the reverse, by family and then by polarity."""
    goal = pool.in_goal > 0
    families = np.stack([pool.idf * (pool.family == family) for family in Family], axis=1)
    shared = (pool.has @ (families * goal[:, None])).T
    sizes = (pool.has @ families).T
    goal_sizes = (goal @ families)[:, None]
    signals = [*(shared / (sizes + 0.1)), *(shared / (goal_sizes + 0.1)), *scaled_log(sizes, 0.2)]
    named = pool.idf**2 * (pool.family != Family.SHAPE)
    sides = np.stack([named * (pool.in_goal & side > 0) for side in (POSITIVE, NEGATIVE)], axis=1)
    for side in (POSITIVE, NEGATIVE):
        part = pool.with_polarity(side)
        shared, size = (part @ sides).T, part @ named
        signals += [*(shared / (size + 0.05)), *np.sqrt(shared / (sides.sum(0)[:, None] + 0.05))]
    return signals


def _reach(pool: Pool, belief: Array) -> list[Array]:
    """Whether the goal and the likely premises mention what the fact is about."""
    symbol, play = pool.family == Family.SYMBOL, pool.in_play(belief)
    terms = pool.idf * ((pool.family == Family.PATH) | (pool.family == Family.TERM))
    triggers = pool.triggers @ np.ones_like(play) + 1e-6
    signals = [
        np.sqrt(pool.has @ (symbol * np.log(1.02 / (0.02 + play))) / 8 + 1e-4),
        np.sqrt(pool.has @ (symbol * pool.idf * (1 - play))),
        pool.has @ (terms * play) / (pool.has @ terms + 0.1),
        scaled_log(pool.triggers @ play / triggers, 0.01),
        scaled_log(pool.has @ (symbol * play / pool.frequency), 0.005),
    ]
    reached = pool.in_goal > 0
    for _ in range(SINE_DEPTH):
        selected = pool.triggers @ reached > 0
        reached = reached | (pool.has.T @ selected > 0)
        signals.append(selected)
    return signals


def proof_likeness(precedents: Precedents, rows: Array, belief: Array) -> Array:
    """How much each known proof resembles the premises that now seem likely. Sums to 1."""
    premises = precedents.premises
    weights = np.zeros(premises.shape[1], np.float32)
    weights[rows] = belief
    weights /= np.sqrt(1 + premises.T @ precedents.visible)
    shared = (premises @ weights) * precedents.visible
    likeness: Array = shared**2 / (2 + premises @ np.ones_like(weights))
    likeness /= likeness.sum() + np.float32(1e-12)
    return likeness


def _use(query: Query, pool: Pool, belief: Array) -> list[Array]:
    """Use along with the likely premises, use when applicable, and use at the same offset."""
    precedents, rows = query.precedents, pool.rows
    offsets = np.zeros(OFFSETS + 1)
    if precedents is None:
        return [np.zeros(len(rows))] * 4
    likeness = proof_likeness(precedents, rows, belief)
    together, uses = (precedents.premises.T @ np.stack([likeness, precedents.visible], 1))[rows].T
    applicable = (pool.triggers @ pool.frequency) / (pool.triggers @ np.ones_like(pool.idf) + 1e-6)
    if precedents.distance is not None:
        weights = (precedents.analogy * precedents.similarity) ** 2
        nearest = best(weights, 32)
        used = precedents.premises[nearest].tocoo()
        offset = query.distance[used.col] - precedents.distance[nearest][used.row]
        shares = used.data * weights[nearest][used.row] / (weights[nearest].sum() + 1e-9)
        np.add.at(offsets, np.clip(offset, 0, OFFSETS).astype(int), shares)
        offsets[[0, OFFSETS]] = 0
    return [
        scaled_log(together, 0.002),
        scaled_log(together / (uses + 1), 0.0005),
        scaled_log(uses / (applicable + 2), 0.01),
        scaled_log(offsets[np.clip(query.distance[rows], 0, OFFSETS).astype(int)], 0.01),
    ]
