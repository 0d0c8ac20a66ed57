"""Message passing between shortlisted premises and the nameless nodes that link them."""

from typing import Any

import keras
from keras import ops

from ntp_tf.layers.packed import Shape, Tensor

RELATIONS = 3  # that a premise can have to a node, each a bit of a stored link


def _carried(values: Tensor, source: Tensor, target: Tensor, count: Any) -> Tensor:
    """For each of `count` targets, the sum of its sources' `values`. A link at -1 is padding."""
    if keras.backend.backend() != "tensorflow":
        return ops.segment_sum(ops.take(values, source, axis=0), target, count)
    import tensorflow as tf

    # The same, without a row for each link, whose gradient would take most of a CPU's time.
    ends = tf.cast(tf.maximum(tf.stack([target, source], axis=1), 0), tf.int64)
    shape = tf.cast(tf.stack([count, tf.shape(values)[0]]), tf.int64)
    matrix = tf.SparseTensor(ends, tf.cast(target >= 0, values.dtype), shape)
    return tf.ensure_shape(tf.sparse.sparse_dense_matmul(matrix, values), [None, values.shape[1]])


@keras.saving.register_keras_serializable("ntp_tf")
class Exchange(keras.layers.Layer):
    """Premises update the nodes that they link to, and then hear from them.

    With belief b_i in premise i, and A^r_iv = 1 if it has relation r to node v:

        m^r_v = sum_i A^r_iv b_i                      how much belief reaches the node
        n_v  += ReLU(W [n_v, log(1 + 4 m^r_v), sum_i A^r_iv b_i h_i / (m^r_v + 0.3) for each r])
        out_i = sum_{r,v} A^r_iv U^r n_v / sqrt(1 + sum_{r,v} A^r_iv)

    So a symbol learns that likely premises mention it, and tells the facts that give its type.

    Args:
        units: the width of a node's state, and of a message.

    >>> premises, belief, nodes = ops.ones((3, 4)), ops.ones((3, 1)), ops.ones((2, 8))
    >>> links = ops.array([[0, 0, 0], [1, 0, 2], [2, 1, 0]])
    >>> tuple(Exchange(8)(premises, belief, nodes, links)[0].shape)
    (3, 8)
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.update = keras.layers.Dense(units, "relu")
        self.normalise = keras.layers.LayerNormalization()
        self.reply = keras.layers.Dense(RELATIONS * units)

    def build(self, premises_shape: Shape) -> None:
        self.update.build((None, self.units + RELATIONS * (premises_shape[-1] + 1)))
        self.normalise.build((None, self.units))
        self.reply.build((None, self.units))

    def call(
        self, premises: Tensor, belief: Tensor, nodes: Tensor, links: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns each premise's message, and the new nodes.

        A row of `links` is a premise, a node and a relation; or all -1, as padding. Many graphs can
        lie end to end. They are listed, not a matrix, since few of the pairs are linked.
        """
        premise, slot = links[:, 0], ops.maximum(links[:, 1] * RELATIONS + links[:, 2], -1)
        count, slots = ops.shape(premises)[0], ops.shape(nodes)[0] * RELATIONS
        total, mass = (_carried(x, premise, slot, slots) for x in (premises * belief, belief))
        summary = ops.concatenate([total / (mass + 0.3), ops.log1p(4 * mass)], axis=-1)
        summary = ops.reshape(summary, (-1, RELATIONS * summary.shape[-1]))
        nodes = nodes + self.update(ops.concatenate([nodes, summary], axis=-1))
        replies = ops.reshape(self.reply(self.normalise(nodes)), (-1, self.units))
        messages = _carried(replies, slot, premise, count)
        degree = ops.segment_sum(ops.ones_like(slot, "float32"), premise, count)
        return messages * ops.rsqrt(1 + degree)[:, None], nodes

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
