"""Our selector: a graph network over a shortlist, the features it shares and known proofs.

Each premise starts from its retrieval signals and from two small towers over its text and the
conjecture's. Rounds of messages then let the likely premises call in the ones that they need.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, override

import keras
import msgspec
import numpy as np
from keras import layers, ops

from ntp_tf.errors import InputError
from ntp_tf.layers.link_exchange import Exchange, link_matrix
from ntp_tf.layers.packed import Tensor
from ntp_tf.tasks.premises.layout import (
    GRAPH,
    NODE_WIDTH,
    NODES,
    RESERVED,
    SIGNALS,
    UNKNOWN,
    WORDS,
    Unit,
)
from ntp_tf.tasks.premises.networks.batches import collect, goal_batches, shortlist_graphs, texts
from ntp_tf.tasks.premises.networks.towers import (
    Convolutions,
    SelectorNetwork,
    SelectorPreset,
    cross_entropy,
)
from ntp_tf.training.preset import Arrays, Batch, Features, Size

type Share = Annotated[float, msgspec.Meta(ge=0, le=1)]

TEXT_LOSS = 0.2  # the weight of the second output, which sees the two texts alone
BLEND_SCALE = 4  # the first signal is 1, and the last is retrieval's logit divided by this


class RerankerPreset(SelectorPreset, frozen=True, kw_only=True):
    unit: Unit = "symbols"
    length: Size = 48
    embedding: Size = 48
    widths: tuple[Size, ...] = (64, 96)
    window: Size = 3
    hidden: Size = 96
    product: bool = True
    premises: Size = 768
    hide_words: Share = 0.2  # in training, each word is unknown to a goal with this chance
    hide_all: Share = 0.1  # and all of them with this one
    units: Size = 72
    rounds: Size = 6
    dropout: Share = 0.15

    @override
    def rank_settings(self) -> dict[str, Any]:
        return {"selector": "reranker", "shortlist": self.premises}

    @override
    def network(self, sizes: Mapping[str, int]) -> keras.Model:
        network = RerankerNetwork(self, sizes[WORDS])
        blank = {"conjecture": "", "premise": [""], "needed": [0], **dict.fromkeys(GRAPH, b"")}
        arrays = collect([blank], {}) | {"words": np.zeros((2, self.length), np.int32)}
        network(batch(arrays, [0], 2)[0])
        return network

    @override
    def batches(self, arrays: Arrays, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        if not len(arrays["signals"]):
            raise InputError("a reranker cannot learn from records that were made `texts_only`")
        return (batch(arrays, goals, self.premises) for goals in goal_batches(arrays, size, rng))

    @override
    def compile(self, network: keras.Model, optimizer: keras.optimizers.Optimizer) -> None:
        network.compile(optimizer, both_losses, metrics=[all_in_top_32])

    @override
    def signatures(self, network: keras.Model, encoder: Any) -> dict[str, Any]:
        from ntp_tf.tasks.premises.signatures import GraphSignatures

        return GraphSignatures(network, encoder).by_name()

    @override
    def warm_up(self, features: Features) -> dict[str, dict[str, Any]]:
        requests = super().warm_up(features)
        requests["rank"] |= {
            "signals": np.ones((1, 1, SIGNALS), np.float32),
            **{f"{kind}_nodes": np.ones((1, 1, NODE_WIDTH), np.float32) for kind in NODES},
            **{f"{kind}_links": np.ones((1, 1, 1), np.uint8) for kind in NODES},
            "sizes": np.ones((1, 1 + len(NODES)), np.int32),
        }
        return requests


def batch(arrays: Arrays, goals: Sequence[int], premises: int) -> Batch:
    words, labels = texts(arrays, goals, premises)
    return words | shortlist_graphs(arrays, goals, premises), labels


def both_losses(labels: Tensor, logits: Tensor) -> Tensor:
    return cross_entropy(labels, logits[..., 0]) + TEXT_LOSS * cross_entropy(labels, logits[..., 1])


def all_in_top_32(labels: Tensor, logits: Tensor) -> Tensor:
    """Whether every premise of a machine proof that is on the shortlist is among the best 32."""
    scores = ops.where(labels >= 0, logits[..., 0], -1e9)
    worst = ops.min(ops.where(labels >= 1, scores, 1e9), axis=1, keepdims=True)
    return ops.cast(ops.sum(ops.cast(scores >= worst, "int32"), axis=1) <= 32, "float32")


class Round(layers.Layer):
    def __init__(self, preset: RerankerPreset) -> None:
        super().__init__()
        self.normalise = layers.LayerNormalization()
        self.believe = layers.Dense(1, kernel_initializer="zeros")
        self.exchanges = [Exchange(preset.units) for _ in NODES]
        self.from_all = layers.Dense(2 * preset.units, use_bias=False)
        self.widen = layers.Dense(2 * preset.units)
        self.drop = layers.Dropout(preset.dropout)
        self.narrow = layers.Dense(preset.units)

    def build(self, state_shape: object) -> None:
        """The layers are built by the first call."""

    def call(
        self,
        state: Tensor,
        prior: Tensor,
        present: Tensor,
        graphs: list[list[Tensor]],
        training: bool = False,
    ) -> tuple[Tensor, list[list[Tensor]]]:
        """Each of `graphs` is the nodes, links and degrees of one kind of node."""
        premises = self.normalise(state)
        belief = ops.sigmoid(prior + self.believe(premises)) * present
        messages, updated = [], []
        for exchange, (nodes, links, degree) in zip(self.exchanges, graphs, strict=True):
            message, nodes = exchange(premises, belief, nodes, links, degree)
            messages.append(message)
            updated.append([nodes, links, degree])
        mass = ops.sum(belief, axis=1, keepdims=True)
        mean = ops.sum(premises * belief, axis=1, keepdims=True) / (mass + 1)
        hidden = self.widen(ops.concatenate([premises, *messages], axis=-1))
        hidden += self.from_all(ops.concatenate([mean, ops.log1p(mass)], axis=-1))
        return state + self.narrow(self.drop(ops.relu(hidden), training=training)), updated


class RerankerNetwork(SelectorNetwork):
    """Maps word numbers `conjecture` [goals, L] and `premise` [goals, N, L] to N pairs of logits.

    The first logit of a pair ranks the premise. The second is from the two texts alone.
    """

    preset: RerankerPreset

    def __init__(self, preset: RerankerPreset, words: int) -> None:
        super().__init__(preset, words)
        self.word_count, self.seeds = words, keras.random.SeedGenerator()
        self.drop = layers.Dropout(preset.dropout)
        self.widen = layers.Dense(2 * preset.units, "relu")
        self.narrow = layers.Dense(preset.units)
        self.node_inputs = [layers.Dense(preset.units, "relu") for _ in NODES]
        self.rounds = [Round(preset) for _ in range(preset.rounds)]
        self.normalise = layers.LayerNormalization()
        self.correction = layers.Dense(1, kernel_initializer="zeros")

    @override
    def compare(self, conjectures: Tensor, premises: Tensor) -> Tensor:
        conjectures = conjectures[:, None]
        if self.preset.product:
            premises = ops.concatenate([premises, premises * conjectures], axis=-1)
        return ops.relu(self.from_conjecture(conjectures) + self.from_premise(premises))

    @override
    def text_logits(self, pairs: Tensor) -> Tensor:
        return self.pair_logit(pairs) - 4  # few of a shortlist are needed: start low

    def rank(self, pairs: Tensor, graph: Mapping[str, Tensor], training: bool = False) -> Tensor:
        signals = ops.cast(graph["signals"], "float32")
        present, prior = signals[..., :1], BLEND_SCALE * signals[..., -1:]
        evidence = ops.concatenate([2 * signals - 0.5, self.drop(pairs, training=training)], -1)
        state = self.narrow(self.widen(evidence))
        graphs = []
        for kind, dense in zip(NODES, self.node_inputs, strict=True):
            links = link_matrix(graph[f"{kind}_links"])
            nodes = dense(2 * ops.cast(graph[f"{kind}_nodes"], "float32"))
            graphs.append([nodes, links, ops.sum(links, axis=-1, keepdims=True)])
        for each in self.rounds:
            state, graphs = each(state, prior, present, graphs, training=training)
        logits = prior + self.correction(self.normalise(state))
        return ops.concatenate([logits, self.text_logits(pairs)], axis=-1)

    def call(self, inputs: Mapping[str, Tensor], training: bool = False) -> Tensor:
        conjecture = ops.cast(inputs["conjecture"], "int32")
        premise = ops.cast(inputs["premise"], "int32")
        if training and (self.preset.hide_words or self.preset.hide_all):
            conjecture, premise = self._hide(conjecture, premise)
        goals, count, length = ops.shape(premise)
        premises = self._embed(self.premise_tower, ops.reshape(premise, (goals * count, length)))
        premises = ops.reshape(premises, (goals, count, premises.shape[-1]))
        pairs = self.compare(self._embed(self.conjecture_tower, conjecture), premises)
        return self.rank(pairs, inputs, training)

    def _embed(self, tower: Convolutions, words: Tensor) -> Tensor:
        return ops.max(self._convolved(tower, words), axis=1)

    def _hide(self, conjecture: Tensor, premise: Tensor) -> tuple[Tensor, Tensor]:
        """Make some words unknown throughout a goal's texts, as they are in a new domain."""
        goals = ops.shape(conjecture)[0]
        numbers = ops.arange(self.word_count, dtype="int32")
        chance = keras.random.uniform((goals, self.word_count), seed=self.seeds)
        # Padding is never hidden, so its draw is free to decide for the goal as a whole.
        hidden = (chance < self.preset.hide_words) | (chance[:, :1] < self.preset.hide_all)
        renumbered = ops.where(hidden & (numbers >= len(RESERVED)), UNKNOWN, numbers)
        flat = ops.take_along_axis(renumbered, ops.reshape(premise, (goals, -1)), axis=1)
        conjecture = ops.take_along_axis(renumbered, conjecture, axis=1)
        return conjecture, ops.reshape(flat, ops.shape(premise))
