"""Formulas as word numbers for the premise selectors, in the graph."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
import tensorflow_text as text
from numpy.typing import NDArray

from ntp_tf.models.premise_towers import PADDING, UNKNOWN, Towers, Unit

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_SYMBOL = rf"{_QUOTED}|\$*\b[a-z0-9]\w*|<=>|=>|!=|[~|?=]"
_CHUNK = 4096
_WORD = {"characters": r"\S", "tokens": rf"{_SYMBOL}|\w+|[&!]", "symbols": _SYMBOL}


def split_words(formulas: tf.Tensor, unit: Unit) -> tf.RaggedTensor:
    """White space never counts, and brackets count only as characters."""
    pieces = text.regex_split(formulas, _WORD[unit], keep_delim_regex_pattern=r"\C*")
    # What lies between two words comes back as a piece too. There are few distinct pieces.
    distinct, which = tf.unique(pieces.flat_values)
    is_word = tf.gather(tf.strings.regex_full_match(distinct, _WORD[unit]), which)
    return tf.ragged.boolean_mask(pieces, pieces.with_flat_values(is_word))


def word_counts(formulas: Sequence[str | bytes], unit: Unit) -> Counter[str]:
    counts: Counter[str] = Counter()
    for start in range(0, len(formulas), _CHUNK):
        words = split_words(tf.constant(formulas[start : start + _CHUNK]), unit).flat_values
        distinct, _, times = tf.unique_with_counts(words)
        counts.update(dict(zip(map(bytes.decode, distinct.numpy()), times.numpy(), strict=True)))
    return counts


class WordEncoder(tf.Module):
    def __init__(self, vocabulary: Sequence[str], preset: Towers) -> None:
        super().__init__()
        self._unit, self._length = preset.unit, preset.length
        rows = tf.lookup.KeyValueTensorInitializer(list(vocabulary), tf.range(len(vocabulary)))
        self.table = tf.lookup.StaticHashTable(rows, default_value=UNKNOWN)

    def __call__(self, formulas: tf.Tensor) -> tf.Tensor:
        """[formulas, longest + 1] numbers, padded on the right. A long formula keeps its end."""
        words = split_words(formulas, self._unit)
        numbers = words.with_flat_values(self.table.lookup(words.flat_values))
        return tf.pad(numbers[:, -self._length :].to_tensor(PADDING), [[0, 0], [0, 1]])

    def padded(self, formulas: Sequence[str | bytes]) -> NDArray[Any]:
        """The `words` of `premise_batches`: a row of padding, then a row for each formula."""
        words = np.zeros((1 + len(formulas), self._length), np.int32)
        for start in range(0, len(formulas), _CHUNK):
            numbers = self(tf.constant(formulas[start : start + _CHUNK])).numpy()[:, :-1]
            words[1 + start : 1 + start + len(numbers), : numbers.shape[1]] = numbers
        return words.astype(np.min_scalar_type(words.max()))
