"""A first look at a huge problem's axioms, by their symbols and their order alone.

Features, texts and embeddings take many times as long, so only the best axioms get them.
"""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from ntp_tf.library.features import POSITIVE, extract, symbol_key
from ntp_tf.library.index import Array, FeatureIndex
from ntp_tf.library.retrieval.blend import blended, fitted_blends, setting
from ntp_tf.library.retrieval.query import CACHED_AXIOMS, AxiomCache, Tick, listed_query
from ntp_tf.library.retrieval.signals import first_pass
from ntp_tf.logic.syntax import Formula, Statement, symbols

HUGE, KEPT = 8192, 4096  # of more axioms than the first, the sieve keeps the second


class Sieve:
    def __init__(self) -> None:
        key = functools.lru_cache(CACHED_AXIOMS)(symbol_key)
        self.keys = AxiomCache(lambda formula: tuple(map(key, symbols(formula) or "=")))

    def logits(
        self, goal: Formula, axioms: Sequence[Statement], tick: Tick, *, leading_up: bool
    ) -> Array:
        rows = self.keys.prepared(axioms, tick)
        keys = np.fromiter(itertools.chain.from_iterable(rows), np.int64)
        vocabulary, columns = np.unique(keys, return_inverse=True)
        offsets = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        polarities = np.full(len(keys), POSITIVE, np.uint8)
        index = FeatureIndex(vocabulary, offsets, columns.astype(np.int32), polarities)
        query = listed_query(goal, extract(goal), index, ())
        query = query if leading_up else query.without_order()
        return blended(fitted_blends()[setting(query)].first, first_pass(query))
