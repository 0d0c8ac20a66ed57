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
from numpy.typing import NDArray

from ntp_tf.errors import InputError
from ntp_tf.layers.link_exchange import Exchange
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
from ntp_tf.tasks.premises.networks.batches import (
    ABSENT,
    collect,
    goal_batches,
    listed,
    packed,
    shortlist_graphs,
    span,
)
from ntp_tf.tasks.premises.networks.towers import (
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
    drawn: Size | None = None  # train on only so many of them for each goal, which is faster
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
        blank["signals"] = np.zeros(SIGNALS, np.float16).tobytes()
        arrays = collect([blank], {}) | {"words": np.zeros((2, self.length), np.int32)}
        network(self._batch(arrays, [0], np.random.default_rng(0))[0])
        return network

    @override
    def batches(self, arrays: Arrays, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        if not len(arrays["signals"]):
            raise InputError("a reranker cannot learn from records that were made `texts_only`")
        return (self._batch(arrays, goals, rng) for goals in goal_batches(arrays, size, rng))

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

    def _batch(self, arrays: Arrays, goals: Sequence[int], rng: np.random.Generator) -> Batch:
        shape = (len(goals), min(self.drawn or self.premises, self.premises))
        places, bias = np.full(shape, -1), np.zeros(shape, np.float32)
        for line, goal in enumerate(goals):
            needed = arrays["needed"][span(arrays, "needed", goal)][: self.premises]
            taken, chances = thinned(needed > 0, shape[1], rng)
            places[line, : len(taken)], bias[line, : len(taken)] = taken, -np.log(chances)
        words, rows = arrays["words"], listed(arrays, "premise", goals, places, 0)
        inputs = {
            **packed("conjecture", words[arrays["conjecture"][goals]], self.window),
            **packed("premise", words[rows.ravel()], self.window),
            **shortlist_graphs(arrays, goals, places),
            "bias": bias,
        }
        return inputs, listed(arrays, "needed", goals, places, ABSENT).astype(np.float32)


def thinned(
    needed: NDArray[Any], size: int, rng: np.random.Generator
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Places in a shortlist, and for each its chance to be drawn if it were not needed.

    All needed premises are taken, and the others in inverse proportion to their rank.
    """
    ranks = np.arange(1, len(needed) + 1)
    if len(needed) <= size:
        return ranks - 1, np.ones(len(needed))
    keys = rng.random(len(needed)) * ranks
    order = np.argsort(np.where(needed, -1, keys), kind="stable")
    taken = np.sort(order[:size])
    return taken, np.minimum(1, keys[order[size]] / ranks[taken])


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
        """Each of `graphs` is the nodes and links of one kind of node."""
        premises = self.normalise(state)
        belief = ops.sigmoid(prior + self.believe(premises)) * present
        flat = ops.reshape(premises, (-1, premises.shape[-1])), ops.reshape(belief, (-1, 1))
        messages, updated = [], []
        for exchange, (nodes, links) in zip(self.exchanges, graphs, strict=True):
            message, nodes = exchange(*flat, nodes, links)
            messages.append(ops.reshape(message, ops.shape(premises)))
            updated.append([nodes, links])
        mass = ops.sum(belief, axis=1, keepdims=True)
        mean = ops.sum(premises * belief, axis=1, keepdims=True) / (mass + 1)
        hidden = self.widen(ops.concatenate([premises, *messages], axis=-1))
        hidden += self.from_all(ops.concatenate([mean, ops.log1p(mass)], axis=-1))
        return state + self.narrow(self.drop(ops.relu(hidden), training=training)), updated


class RerankerNetwork(SelectorNetwork):
    """Maps conjectures and N premises of each, all end to end, to logits [goals, N, 2].

    The first logit of a pair ranks the premise. The second is from the two texts alone. Both have
    the draw's `bias` added, so that without it they are calibrated on a whole shortlist.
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
        graphs = [
            [dense(2 * ops.cast(graph[f"{kind}_nodes"], "float32")), graph[f"{kind}_links"]]
            for kind, dense in zip(NODES, self.node_inputs, strict=True)
        ]
        for each in self.rounds:
            state, graphs = each(state, prior, present, graphs, training=training)
        logits = prior + self.correction(self.normalise(state))
        return ops.concatenate([logits, self.text_logits(pairs)], axis=-1)

    def call(self, inputs: Mapping[str, Tensor], training: bool = False) -> Tensor:
        goals, count = ops.shape(inputs["bias"])
        conjecture, premise = inputs["conjecture"], inputs["premise"]
        if training and (self.preset.hide_words or self.preset.hide_all):
            known = self._known(goals)
            conjecture = ops.take(known, inputs["whose_conjecture"] * self.word_count + conjecture)
            premise = ops.take(known, inputs["whose_premise"] // count * self.word_count + premise)
        conjectures = self.embed_packed(
            self.conjecture_tower, conjecture, inputs["whose_conjecture"], goals
        )
        premises = self.embed_packed(
            self.premise_tower, premise, inputs["whose_premise"], goals * count
        )
        pairs = self.compare(conjectures, ops.reshape(premises, (goals, count, premises.shape[-1])))
        return self.rank(pairs, inputs, training) + inputs["bias"][..., None]

    def _known(self, goals: Tensor) -> Tensor:
        """For each goal a numbering of the words in which some are unknown, as in a new domain."""
        numbers = ops.arange(self.word_count, dtype="int32")
        chance = keras.random.uniform((goals, self.word_count), seed=self.seeds)
        # Padding is never hidden, so its draw is free to decide for the goal as a whole.
        hidden = (chance < self.preset.hide_words) | (chance[:, :1] < self.preset.hide_all)
        return ops.where(hidden & (numbers >= len(RESERVED)), UNKNOWN, numbers)
