"""Retrieval: a linear blend of the signals cuts any number of facts down to a pool."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from ntp_tf.library.index import Array, best
from ntp_tf.library.query import Query
from ntp_tf.library.signals import Pool, first_pass, second_pass

POOL = 3072
BLENDS = Path(__file__).with_name("blends.json")  # fitted by benchmarks/fit_premise_blends.py


class Blend(msgspec.Struct, frozen=True):
    """Logistic regression weights: over the first pass, and over both passes."""

    first: list[float]
    second: list[float]


class Blends(msgspec.Struct, frozen=True):
    format: int
    by_setting: dict[str, Blend]


@dataclass(frozen=True)
class Retrieved:
    first_logits: Array  # of every usable fact
    places: Array  # of the pool among them
    pool: Pool
    signals: Array  # one line for each, one column for each fact of the pool
    logits: Array


def setting(query: Query) -> str:
    """Which signals a query has. Each combination has a blend of its own."""
    return f"{query.order.value} order, {'with' if query.precedents else 'no'} proofs"


@functools.cache
def fitted_blends() -> Mapping[str, Blend]:
    return msgspec.json.decode(BLENDS.read_bytes(), type=Blends).by_setting


def sigmoid(logits: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return probabilities


def retrieve(query: Query, blend: Blend | None = None) -> Retrieved:
    blend = blend or fitted_blends()[setting(query)]
    first = first_pass(query)
    first_logits = np.array(blend.first, np.float32) @ first
    places = best(first_logits, POOL)
    pool = Pool.of(query, query.usable[places])
    second = second_pass(query, pool, sigmoid(first_logits[places]))
    signals = np.concatenate([first[:, places], second])
    logits = np.array(blend.second, np.float32) @ signals
    return Retrieved(first_logits, places, pool, signals, logits)
