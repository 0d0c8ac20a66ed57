"""Facts and core axioms as tensors, in the graph: by their words, or by identity alone."""

from collections.abc import Sequence

import tensorflow as tf
import tensorflow_text as text

from ntp_tf.models.wordnet_pointer import FIRST_KIND, PADDING
from ntp_tf.wordnet.axioms import CORE

# What parts tokens. `hypo(hot_dog.n.01, ...` starts with two of `senses` and five of `words`.
DELIMITERS = {"senses": r"\.?\(|[\s,)]", "words": r"[\s,()._]"}
_CORE_PREDICATE = 4  # its place among a core axiom's tokens: all x y z PREDICATE


def lines(listed: tf.Tensor) -> tf.Tensor:
    """The lines of one string, without blank ones."""
    found = tf.strings.strip(tf.strings.split(listed, "\n"))
    return tf.boolean_mask(found, found != "")


def tokens(sentences: tf.Tensor, unit: str = "senses") -> tf.RaggedTensor:
    return text.regex_split(sentences, DELIMITERS[unit])


def identities(sentences: tf.Tensor) -> tf.Tensor:
    """Rows of (kind, left constant, right constant), for the pointer model.

    Constants are numbered from 1 as they first occur in `sentences`, so no name gets through.
    """
    words = tokens(sentences).to_tensor("", shape=[None, _CORE_PREDICATE + 1])
    core = words[:, :1] == "all"
    matches = tf.where(core, words[:, _CORE_PREDICATE:], words[:, :1]) == tf.constant(list(CORE))
    kind = tf.argmax(matches, axis=1, output_type=tf.int32)[:, None]
    kind += FIRST_KIND + len(CORE) * tf.cast(core, tf.int32)
    kind = tf.where(tf.reduce_any(matches, axis=1, keepdims=True), kind, PADDING)
    constants = tf.reshape(tf.where(core, "", words[:, 1:3]), [-1])
    numbers = tf.unique(tf.concat([[""], constants], axis=0)).idx[1:]
    return tf.concat([kind, tf.reshape(numbers, [-1, 2])], axis=1)


class Sentences(tf.Module):
    """Token numbers for the paper's models, padded on the left with 0 or cut there.

    `words` starts with the padding; an unknown token is hashed to one of `unknown` rows after them.
    """

    def __init__(self, words: Sequence[str], unknown: int, unit: str, length: int) -> None:
        super().__init__()
        self._unit, self._length = unit, length
        rows = tf.range(len(words), dtype=tf.int64)
        known = tf.lookup.KeyValueTensorInitializer(list(words), rows)
        self._table = tf.lookup.StaticVocabularyTable(known, num_oov_buckets=unknown)

    def __call__(self, sentences: tf.Tensor) -> tf.Tensor:
        numbers = tf.ragged.map_flat_values(self._table.lookup, tokens(sentences, self._unit))
        backward = tf.reverse(numbers, [1]).to_tensor(0, shape=[None, self._length])
        return tf.cast(tf.reverse(backward, [1]), tf.int32)
