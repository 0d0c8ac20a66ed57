"""Attention among the likeliest premises, steered by the nodes that each pair shares."""

from typing import Any

import keras
from keras import ops

from ntp_tf.layers.packed import Shape, Tensor
from ntp_tf.layers.premise_exchange import RELATIONS

HEADS = 4


def overlaps(links: Tensor, worth: Tensor) -> Tensor:
    """How much of premise i's links premise j has too, for each two relations, and the reverse.

    `links` is a `link_matrix` and `worth` [goals, nodes, 1]. The result is [goals, i, j, 10].
    """
    goals, count = ops.shape(links)[:2]
    nodes = ops.shape(worth)[1]
    links = ops.swapaxes(ops.reshape(links, (goals, count, nodes, RELATIONS)), 2, 3)
    links = ops.reshape(links, (goals, count * RELATIONS, nodes))
    weighted = links * ops.swapaxes(worth, 1, 2)
    shared = ops.matmul(weighted, ops.swapaxes(links, 1, 2))
    shared = ops.swapaxes(ops.reshape(shared, (goals, count, RELATIONS, count, RELATIONS)), 2, 3)
    size = ops.sum(ops.reshape(weighted, (goals, count, RELATIONS * nodes)), axis=-1)
    shares = ops.reshape(shared, (goals, count, count, RELATIONS**2)) / (size[..., None, None] + 1)
    return ops.concatenate([RELATIONS * shares, ops.swapaxes(ops.sum(shares, -1, True), 1, 2)], -1)


@keras.saving.register_keras_serializable("ntp_tf")
class Attention(keras.layers.Layer):
    """Each premise looks at the others, above all at those that are believed in.

    With belief b_j, and the `overlaps` o_ij, each head computes

        a_ij  = softmax over j != i of  q_i k_j / sqrt(d) + w o_ij + log b_j
        out_i = sum_j a_ij [v_j, o_ij]

    So a fact learns that a likelier one says much the same, or is what it is always used with.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.project = keras.layers.Dense(3 * HEADS * (units // HEADS))
        self.steer = keras.layers.Dense(HEADS, use_bias=False)

    def build(self, premises_shape: Shape, belief_shape: Shape, pairs_shape: Shape) -> None:
        self.project.build(premises_shape)
        self.steer.build(pairs_shape)

    def call(self, premises: Tensor, belief: Tensor, pairs: Tensor) -> Tensor:
        goals, count = ops.shape(premises)[:2]
        width = self.units // HEADS
        projected = ops.reshape(self.project(premises), (goals, count, 3 * HEADS, width))
        queries, keys, values = ops.split(ops.swapaxes(projected, 1, 2), 3, axis=1)
        logits = ops.matmul(queries, ops.swapaxes(keys, 2, 3)) * width**-0.5
        logits += 4 * ops.transpose(self.steer(pairs), (0, 3, 1, 2))
        places = ops.arange(count)
        others = ops.cast(places[:, None] != places, belief.dtype) * belief[:, None, None, :, 0]
        # Padding has no belief, and so no weight even when there is nothing else to look at.
        weights = ops.softmax(logits + ops.log(others + 1e-20)) * ops.sign(others)
        heard = ops.swapaxes(ops.matmul(weights, values), 1, 2)
        seen = ops.matmul(ops.swapaxes(weights, 1, 2), pairs)
        both = ops.concatenate([heard, seen], axis=-1)
        return ops.reshape(both, (goals, count, HEADS * (width + pairs.shape[-1])))
