"""The two-tower clause network of Loos et al.

One tower embeds the negated conjecture and the other the clause, and a small head classifies the
pair. The towers differ between presets only in their encoder layer. To add one, subclass
`TowersPreset` in a file like `cnn.py`, and name it in `presets.py`.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, override

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ntp_tf.layers.packed import Tensor
from ntp_tf.tasks.clauses.networks.batches import MEANS, clause_batches, means
from ntp_tf.tasks.clauses.networks.common import (
    SYMBOLS,
    ClausePreset,
    Rate,
    SymbolEmbedding,
    hidden_names,
)
from ntp_tf.training.preset import Arrays, Batch, Vocabularies

# Packed formulas. Per symbol: names, traits, segments, and `layers.tree`'s heads, levels and
# negated. Per formula: lengths. And `layers.tree`'s slots.
type Formulas = Mapping[str, Tensor]


class TowersPreset(ClausePreset, frozen=True, kw_only=True):
    shared_embedding: bool = False  # one table of symbols for both towers
    products: bool = False  # the head also sees clause * conjecture
    head_dropout: Rate = 0.0
    unprocessed: bool = False  # also train on unprocessed clauses, as the starred rows do

    own_array = "clauses_names"

    def tower(self, conjunctions: bool) -> keras.layers.Layer:
        """A layer from (embedded symbols, `Formulas`) to [formulas, `layer.units`]."""
        raise NotImplementedError

    def trains_on(self, arrays: Arrays) -> NDArray[np.bool_]:
        return (arrays["processed"] > 0) | self.unprocessed

    @override
    def network(self, sizes: Mapping[str, int]) -> keras.Model:
        return TwoTowers(self, sizes[SYMBOLS])

    @override
    def adapt(self, network: keras.Model, train: Sequence[Arrays]) -> Arrays:
        """All parts take the shapes of the first, since each new shape is compiled again."""
        super().adapt(network, [first := train[0]])
        return {MEANS: means(first, np.flatnonzero(self.trains_on(first)))}

    @override
    def batches(self, arrays: Arrays, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        return clause_batches(arrays, np.flatnonzero(self.trains_on(arrays)), size, rng)

    @override
    def encoder(self, vocabularies: Vocabularies) -> Any:
        from ntp_tf.tasks.clauses.features.sequences import SequenceEncoder

        return SequenceEncoder(vocabularies[SYMBOLS])

    @override
    def signatures(self, network: keras.Model, encoder: Any) -> dict[str, Any]:
        from ntp_tf.tasks.clauses.signatures import pair_signatures

        return pair_signatures(network, encoder)


class TwoTowers(keras.Model):
    """The logit that a clause is used in the proof of its conjecture.

    The inputs are `clauses` and `conjectures`, both `Formulas`, and `conjecture_of`, which gives
    each clause's conjecture. A conjecture is thus embedded once, however many clauses it has.
    """

    def __init__(self, preset: TowersPreset, names: int) -> None:
        super().__init__()
        self.preset, self.names = preset, names
        tables = 1 if preset.shared_embedding else 2
        self.embeddings = [SymbolEmbedding(names, preset.embedding) for _ in range(tables)]
        self.encoders = [preset.tower(conjunctions) for conjunctions in (False, True)]
        self.dropout = keras.layers.Dropout(preset.head_dropout)
        self.hidden = keras.layers.Dense(preset.head, "relu")
        self.logit = keras.layers.Dense(1)
        self.seed = keras.random.SeedGenerator()
        self.build()

    def build(self, _: Any = None) -> None:
        for embedding in self.embeddings:
            embedding.build((None,))
        for encoder in self.encoders:
            encoder.build((None, self.preset.embedding))
        self.hidden.build((None, (2 + self.preset.products) * self.encoders[0].units))
        self.logit.build((None, self.preset.head))

    def call(self, inputs: Mapping[str, Any], training: bool = False) -> Tensor:
        clauses, conjectures = inputs["clauses"], inputs["conjectures"]
        names = [clauses["names"], conjectures["names"]]
        if training and self.preset.name_dropout:
            names = hidden_names(names, self.names, self.preset, self.seed)
        # The last table is the first one, if the towers share it.
        clause_symbols = self.embeddings[0](names[0], clauses["traits"])
        clause = self.encoders[0](clause_symbols, clauses)
        conjecture_symbols = self.embeddings[-1](names[1], conjectures["traits"])
        conjecture = self.encoders[1](conjecture_symbols, conjectures)
        conjecture = ops.take(conjecture, inputs["conjecture_of"], axis=0)
        parts = [clause, conjecture]
        if self.preset.products:
            parts.append(clause * conjecture)
        return self.logit(self.hidden(self.dropout(ops.concatenate(parts, axis=-1))))
