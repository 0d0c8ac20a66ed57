"""DeepMath's selector: a conjecture and a premise, embedded apart and compared by one layer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, override

import keras
import msgspec
import numpy as np
from keras import ops
from msgspec.structs import replace

from ntp_tf.layers.packed import Tensor
from ntp_tf.tasks.premises.layout import GRAPH, PADDING, RESERVED, UNKNOWN, WORDS, Unit
from ntp_tf.tasks.premises.networks.batches import collect, goal_batches, sample, texts
from ntp_tf.training.preset import Arrays, Batch, Features, Preset, Size, Vocabularies

type Share = Annotated[float, msgspec.Meta(ge=0, le=1)]

TEXT_LOSS = 0.2  # the weight of a reranker's second output, which sees the two texts alone
TYPICAL_PROOF = 8  # premises; longer proofs weigh less, since a prover seldom finds them again


class SelectorPreset(Preset, frozen=True, kw_only=True):
    """The default sizes are DeepMath's."""

    unit: Unit = "characters"  # `symbols` are the tokens without variables, `&` and `!`
    length: Size = 1024  # a longer formula keeps its end, where its conclusion is
    max_words: Size = 12_000
    embedding: Size = 80
    frozen_embedding: bool = False  # stage 2: set by `train.weights`, from definitions
    widths: tuple[Size, ...] = (128, 512, 1024)
    window: Size = 5
    hidden: Size = 1024
    product: bool = False  # give the comparison the two embeddings' product too
    premises: Size = 32  # of each goal, in a training batch
    hide_words: Share = 0.0  # in training, each word is unknown to a goal with this chance
    hide_all: Share = 0.0  # and all of them with this one

    def vocabulary(self, by_frequency: Iterable[str]) -> list[str]:
        return list(dict.fromkeys([*RESERVED, *by_frequency]))[: len(RESERVED) + self.max_words]

    @override
    def extended(self, learnt: Vocabularies, found: Vocabularies) -> Vocabularies:
        """A few goals do not mention most of a library's symbols, which must not be forgotten."""
        return {WORDS: list(dict.fromkeys([*learnt[WORDS], *found[WORDS]]))}

    def rank_settings(self) -> dict[str, Any]:
        """What the prover must know to call this selector."""
        return {"selector": "towers"}

    def unbuilt(self, words: int) -> "SelectorNetwork":
        return SelectorNetwork(self, words)

    def batch(self, arrays: Arrays, goals: Sequence[int], rng: np.random.Generator) -> Batch:
        return texts(
            arrays, goals, self.premises, lambda needed: sample(needed, self.premises, rng)
        )

    @override
    def network(self, sizes: Mapping[str, int]) -> keras.Model:
        network = self.unbuilt(sizes[WORDS])
        blank = {"conjecture": "", "premise": [""], "needed": [0], **dict.fromkeys(GRAPH, b"")}
        arrays = collect([blank], {}) | {"words": np.zeros((2, self.length), np.int32)}
        network(replace(self, premises=2).batch(arrays, [0], np.random.default_rng(0))[0])
        return network

    @override
    def compile(self, network: keras.Model, optimizer: keras.optimizers.Optimizer) -> None:
        network.compile(optimizer, cross_entropy)

    @override
    def batches(self, arrays: Arrays, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        return (self.batch(arrays, goals, rng) for goals in goal_batches(arrays, size, rng))

    @override
    def encoder(self, vocabularies: Vocabularies) -> Any:
        from ntp_tf.tasks.premises.features import WordEncoder

        return WordEncoder(vocabularies[WORDS], self.unit, self.length, gap=self.window // 2)

    @override
    def signatures(self, network: keras.Model, encoder: Any) -> dict[str, Any]:
        from ntp_tf.tasks.premises.signatures import TextSignatures

        return TextSignatures(network, encoder).by_name()

    @override
    def warm_up(self, features: Features) -> dict[str, dict[str, Any]]:
        goal, embedded = {"conjecture": ["p(a)"]}, np.zeros((1, 1, self.widths[-1]), np.float32)
        return {
            "serving_default": {**goal, "premise": ["p(a)"]},
            "embed_premise": {"formula": ["p(a)"]},
            "rank": {**goal, "premises": embedded},
        }


def cross_entropy(labels: Tensor, logits: Tensor) -> Tensor:
    """Summed over a goal's premises, so that the logits are calibrated on a whole shortlist."""
    present, needed = ops.cast(labels >= 0, "float32"), ops.relu(labels)
    losses = (ops.softplus(logits) - needed[..., None] * logits) * present[..., None]
    weights = ops.array([1.0, TEXT_LOSS])
    size = ops.maximum(ops.sum(needed, axis=1), TYPICAL_PROOF)
    return ops.sum(losses * weights, axis=(1, 2)) * ops.rsqrt(size * TYPICAL_PROOF)


class Convolutions(keras.layers.Layer):
    """Convolutions with ReLU. Their output is zero at padding, which thus changes nothing."""

    def __init__(self, preset: SelectorPreset) -> None:
        super().__init__()
        self.stack = [
            keras.layers.Conv1D(width, preset.window, padding="same", activation="relu")
            for width in preset.widths
        ]

    def build(self, x_shape: tuple[int, ...]) -> None:
        for convolution in self.stack:
            convolution.build(x_shape)
            x_shape = (*x_shape[:-1], convolution.filters)

    def call(self, x: Tensor, present: Tensor) -> Tensor:
        x = x * present
        for convolution in self.stack:
            x = convolution(x) * present
        return x


class SelectorNetwork(keras.Model):
    """Maps word numbers `conjecture` [goals, L] and `premise` [goals, N, L] to N pairs of logits.

    The first logit of a pair ranks the premise. The second is from the two texts alone.
    """

    def __init__(self, preset: SelectorPreset, words: int) -> None:
        super().__init__()
        self.preset, self.word_count = preset, words
        start = keras.initializers.RandomNormal(stddev=0.3)
        self.words = keras.layers.Embedding(words, preset.embedding, start, name=WORDS)
        self.words.trainable = not preset.frozen_embedding
        self.conjecture_tower, self.premise_tower = Convolutions(preset), Convolutions(preset)
        self.from_conjecture = keras.layers.Dense(preset.hidden)
        self.from_premise = keras.layers.Dense(preset.hidden, use_bias=False)
        self.pair_logit = keras.layers.Dense(1)
        self.seeds = keras.random.SeedGenerator()

    def build(self, shapes: object) -> None:
        """The layers are built by the first call."""

    def embed_packed(
        self, tower: Convolutions, words: Tensor, formula: Tensor, count: Any
    ) -> Tensor:
        """Embed `count` formulas that lie end to end, with padding between them.

        `formula` says whose each word is. No work or memory goes into making their lengths equal.
        """
        return ops.relu(ops.segment_max(self._convolved(tower, words[None])[0], formula, count))

    def compare(self, conjectures: Tensor, premises: Tensor) -> Tensor:
        """The hidden layer over [goals, D] and [goals, N, D] embeddings."""
        conjectures = conjectures[:, None]
        if self.preset.product:
            premises = ops.concatenate([premises, premises * conjectures], axis=-1)
        return ops.relu(self.from_conjecture(conjectures) + self.from_premise(premises))

    def text_logits(self, pairs: Tensor) -> Tensor:
        return self.pair_logit(pairs)

    def rank(self, pairs: Tensor, graph: Mapping[str, Tensor], training: bool = False) -> Tensor:
        return ops.repeat(self.text_logits(pairs), 2, axis=-1)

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

    def _convolved(self, tower: Convolutions, words: Tensor) -> Tensor:
        return tower(self.words(words), ops.cast(words != PADDING, "float32")[..., None])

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
