"""What both premise selectors have: a tower of convolutions for each of the two texts."""

from collections.abc import Iterable
from typing import Any, override

import keras
import numpy as np
from keras import ops

from ntp_tf.layers.packed import Tensor
from ntp_tf.tasks.premises.layout import PADDING, RESERVED, WORDS, Unit
from ntp_tf.training.preset import Features, Preset, Size, Vocabularies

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
    product: bool = False  # compare the two embeddings by their product too

    def vocabulary(self, by_frequency: Iterable[str]) -> list[str]:
        return list(dict.fromkeys([*RESERVED, *by_frequency]))[: len(RESERVED) + self.max_words]

    @override
    def extended(self, learnt: Vocabularies, found: Vocabularies) -> Vocabularies:
        """A few goals do not mention most of a library's symbols, which must not be forgotten."""
        return {WORDS: list(dict.fromkeys([*learnt[WORDS], *found[WORDS]]))}

    def rank_settings(self) -> dict[str, Any]:
        """What the prover must know to call this selector."""
        raise NotImplementedError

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
        """Toy inputs, since a few real records with their shortlists would outweigh the model."""
        from ntp_tf.tasks.premises.signatures import TOY_RECORD

        goal, embedded = {"conjecture": ["p(a)"]}, np.zeros((1, 1, self.widths[-1]), np.float32)
        return {
            "serving_default": {**goal, "premise": ["p(a)"]},
            "embed_premise": {"formula": ["p(a)"]},
            "rank": {**goal, "premises": embedded},
            "examples": {"examples": [TOY_RECORD]},
        }


def cross_entropy(labels: Tensor, logits: Tensor) -> Tensor:
    """Summed over a goal's premises, so that the logits are calibrated on a whole shortlist."""
    present, needed = ops.cast(labels >= 0, "float32"), ops.relu(labels)
    losses = (ops.softplus(logits) - needed * logits) * present
    size = ops.maximum(ops.sum(needed, axis=1), TYPICAL_PROOF)
    return ops.sum(losses, axis=1) * ops.rsqrt(size * TYPICAL_PROOF)


class Convolutions(keras.layers.Layer):
    """Convolutions with ReLU between them. Each reads zeros at padding, which changes nothing."""

    def __init__(self, preset: SelectorPreset) -> None:
        super().__init__()
        self.stack = [
            keras.layers.Conv1D(width, preset.window, padding="same") for width in preset.widths
        ]

    def build(self, x_shape: tuple[int, ...]) -> None:
        for convolution in self.stack:
            convolution.build(x_shape)
            x_shape = (*x_shape[:-1], convolution.filters)

    def call(self, x: Tensor, present: Tensor) -> Tensor:
        for convolution in self.stack[:-1]:
            x = ops.relu(convolution(x * present))
        return self.stack[-1](x * present)


class SelectorNetwork(keras.Model):
    def __init__(self, preset: SelectorPreset, words: int) -> None:
        super().__init__()
        self.preset = preset
        start = keras.initializers.RandomNormal(stddev=0.3)
        self.words = keras.layers.Embedding(words, preset.embedding, start, name=WORDS)
        self.words.trainable = not preset.frozen_embedding
        self.conjecture_tower, self.premise_tower = Convolutions(preset), Convolutions(preset)
        self.from_conjecture = keras.layers.Dense(preset.hidden)
        self.from_premise = keras.layers.Dense(preset.hidden, use_bias=False)
        self.pair_logit = keras.layers.Dense(1)

    def build(self, shapes: object) -> None:
        """The layers are built by the first call."""

    def embed_packed(
        self, tower: Convolutions, words: Tensor, formula: Tensor, count: Any
    ) -> Tensor:
        """Embed `count` formulas that lie end to end, with padding between them.

        `formula` says whose each word is. No work or memory goes into making their lengths equal.
        """
        real = words != PADDING
        convolved = tower(self.words(words[None]), ops.cast(real, "float32")[None, :, None])[0]
        # The last ReLU follows the maximum, where it has far fewer numbers to do.
        return ops.relu(ops.segment_max(convolved, ops.where(real, formula, -1), count))

    def compare(self, conjectures: Tensor, premises: Tensor) -> Tensor:
        """What is known of each pair, from [goals, D] and [goals, N, D] embeddings."""
        raise NotImplementedError

    def text_logits(self, pairs: Tensor) -> Tensor:
        """[goals, N, 1], from the two texts alone."""
        raise NotImplementedError
