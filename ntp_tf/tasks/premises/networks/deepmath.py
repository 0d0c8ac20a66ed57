"""DeepMath's selector: a conjecture and a premise, embedded apart and compared by one layer.

Embedding a formula costs far more than comparing two. So in training each goal adds a few
premises to a pool, and every goal of the batch is compared with the whole pool.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, override

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ntp_tf.layers.packed import Tensor
from ntp_tf.tasks.premises.layout import WORDS
from ntp_tf.tasks.premises.networks.batches import ABSENT, goal_batches, packed, span
from ntp_tf.tasks.premises.networks.towers import SelectorNetwork, SelectorPreset, cross_entropy
from ntp_tf.training.preset import Arrays, Batch, Size


class DeepMathPreset(SelectorPreset, frozen=True, kw_only=True):
    premises: Size = 8  # about so many join the pool for each goal; half are needed

    @override
    def rank_settings(self) -> dict[str, Any]:
        return {"selector": "towers"}

    @override
    def network(self, sizes: Mapping[str, int]) -> keras.Model:
        network = DeepMathNetwork(self, sizes[WORDS])
        blank = np.zeros((1, 1), np.int32)
        network(self._inputs(blank, blank, np.zeros((1, 1), np.float32)))
        if self.product:  # which then measures similarity from the first step
            network.premise_tower.set_weights(network.conjecture_tower.get_weights())
            network.from_premise.kernel.assign(network.from_conjecture.kernel)
        return network

    @override
    def compile(self, network: keras.Model, optimizer: keras.optimizers.Optimizer) -> None:
        network.compile(optimizer, cross_entropy)

    @override
    def batches(self, arrays: Arrays, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        draws, words = Draws(arrays, self.premises, size), arrays["words"]
        for goals in goal_batches(arrays, size, rng):
            pool = draws.pool(goals, rng)
            labels, bias = draws.pairs(goals, pool)
            yield self._inputs(words[arrays["conjecture"][goals]], words[pool], bias), labels

    def _inputs(
        self, conjectures: NDArray[Any], premises: NDArray[Any], bias: NDArray[Any]
    ) -> dict[str, NDArray[Any]]:
        texts = packed("conjecture", conjectures, self.window)
        return texts | packed("premise", premises, self.window) | {"bias": bias}


class Draws:
    """Draws the pools of a part's goals, and knows how that favours some pairs."""

    def __init__(self, arrays: Arrays, premises: int, goals: int) -> None:
        self._size, each = premises * goals, premises / 2
        self._arrays, self._rows, needed = arrays, arrays["premise"], arrays["needed"] > 0
        lengths = np.diff(arrays["needed_ends"], prepend=0)
        goal = np.repeat(np.arange(len(lengths)), lengths)
        positives = np.bincount(goal, needed)
        self._positive = each / np.maximum(positives, each)
        self._negative = each / np.maximum(lengths - positives, each)
        self._chance = np.where(needed, self._positive[goal], self._negative[goal])
        rate = np.bincount(self._rows, self._chance, len(arrays["words"])) / len(lengths)
        self._missed = (1 - np.clip(rate, 1e-9, 1)) ** goals  # by all of a batch's goals

    def pool(self, goals: Sequence[int], rng: np.random.Generator) -> NDArray[Any]:
        """Rows of `words` in order, and then padding."""
        listed = np.r_[*(span(self._arrays, "premise", goal) for goal in goals)]
        drawn = listed[rng.random(len(listed)) < self._chance[listed]]
        rows = np.sort(rng.permutation(np.unique(self._rows[drawn]))[: self._size])
        return np.pad(rows, (0, self._size - len(rows)))

    def pairs(self, goals: Sequence[int], pool: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The labels, and the logarithm of how much likelier each pair is drawn if it is needed.

        That is added to the logits in training. Without it the network would learn the draws: to
        distrust whatever is similar to the goal or often needed, as most drawn negatives are.
        """
        labels = np.tile(np.where(pool, 0, ABSENT).astype(np.float32), (len(goals), 1))
        negative = np.zeros_like(labels)
        for line, goal in enumerate(goals):
            listed = span(self._arrays, "premise", goal)
            _, ours, theirs = np.intersect1d(pool, self._rows[listed], return_indices=True)
            labels[line, ours] = self._arrays["needed"][listed][theirs]
            negative[line, ours] = self._negative[goal]
        labels[self._arrays["conjecture"][goals, None] == pool] = ABSENT  # as another's premise
        missed = self._missed[pool]
        odds = (1 - (1 - self._positive[goals, None]) * missed) / (1 - (1 - negative) * missed)
        return labels, np.log(odds).astype(np.float32)


class DeepMathNetwork(SelectorNetwork):
    """Maps conjectures and a pool of premises, each end to end, to logits [goals, pool]."""

    @override
    def compare(self, conjectures: Tensor, premises: Tensor) -> Tensor:
        left, right = self.from_conjecture(conjectures)[:, None], self.from_premise(premises)
        logits = self.pair_logit(ops.relu(left + right))
        if self.preset.product:
            logits += ops.matmul(right, ops.swapaxes(left, 1, 2)) / self.preset.hidden**0.5
        return logits - 8  # of a library, few facts are needed: start low

    @override
    def text_logits(self, pairs: Tensor) -> Tensor:
        return pairs

    def call(self, inputs: Mapping[str, Tensor]) -> Tensor:
        goals, pool = ops.shape(inputs["bias"])
        conjectures = self.embed_packed(
            self.conjecture_tower, inputs["conjecture"], inputs["whose_conjecture"], goals
        )
        premises = self.embed_packed(
            self.premise_tower, inputs["premise"], inputs["whose_premise"], pool
        )
        return self.compare(conjectures, premises[None])[..., 0] + inputs["bias"]
