"""A preset: one kind of network with its sizes, and all that is particular to that kind."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

import keras
import msgspec
import numpy as np
from numpy.typing import NDArray

type Arrays = Mapping[str, NDArray[Any]]  # one part of a split, tokenised
type Batch = tuple[Any, ...]  # (inputs, targets) or (inputs, targets, sample weights)
type Features = Mapping[str, Any]  # a batch of records: feature name -> tensor
type Vocabularies = dict[str, list[str]]  # each one's words, one for each row of its embedding
type Size = Annotated[int, msgspec.Meta(gt=0)]


class Preset(msgspec.Struct, frozen=True, kw_only=True):
    """Its fields are the keys of a config's [network] table.

    Training needs only Keras, so that a machine with JAX alone can do it. `encoder` and
    `signatures` need TensorFlow, and therefore import what they return when they are called.
    """

    def network(self, sizes: Mapping[str, int]) -> keras.Model:
        """A network with its weights created, for vocabularies of the given sizes.

        Name each `Embedding` after its vocabulary, so that a warm start can match rows by word.
        """
        raise NotImplementedError

    def extended(self, learnt: Vocabularies, found: Vocabularies) -> Vocabularies:
        """For a start from weights with the `learnt` words, on data with the `found` ones."""
        return found

    def adapt(self, network: keras.Model, train: Sequence[Arrays]) -> Arrays:
        """Set any weights that are counted from the training split's parts, and not learnt.

        `batches` finds the result among the arrays of each of those parts.
        """
        return {}

    def compile(self, network: keras.Model, optimizer: keras.optimizers.Optimizer) -> None:
        """Call `network.compile` with the loss and the metrics."""
        raise NotImplementedError

    def batches(self, arrays: Arrays, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """One shuffled pass over a part. Keep the shapes few, since JAX compiles for each."""
        raise NotImplementedError

    def encoder(self, vocabularies: Vocabularies) -> Any:
        """The `tf.Module` that turns text into tensors, for training and serving alike.

        Its method `arrays` takes all the `Features` of a part, and returns its `Arrays`.
        """
        raise NotImplementedError

    def signatures(self, network: keras.Model, encoder: Any) -> dict[str, Any]:
        """`serving_default` and any others, as `tf.function`s with an `input_signature`.

        The export adds `describe`. Unless it is given here the export also adds `examples`, which
        passes `serving_default` the features named like its inputs, and adds the sigmoid of
        `score` as `probability`.
        """
        raise NotImplementedError

    def warm_up(self, features: Features) -> Mapping[str, Features]:
        """Signature -> inputs, for the signatures whose inputs are not among `features`."""
        return {}
