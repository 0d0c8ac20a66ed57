"""The premise selectors' presets, loss and metrics."""

from collections.abc import Iterator, Mapping

import keras
import numpy as np
from keras import ops
from msgspec.structs import replace

from ntp_tf.layers.packed import Tensor
from ntp_tf.models import premise_batches
from ntp_tf.models.premise_reranker import Reranker
from ntp_tf.models.premise_towers import WORDS, Towers, TowersNetwork
from ntp_tf.models.recipe import Arrays, Batch, Recipe

OUTPUT_WEIGHTS = (1.0, 0.2, 0.3)  # the ranking, the two texts alone, and any first pass
TYPICAL_PROOF = 8  # premises; longer proofs weigh less, since a prover seldom finds them again

_STAGE_1 = Towers()
_STAGE_2 = Towers(unit="tokens", length=256, embedding=1024, frozen_embedding=True)
_STAGE_1_SMALL = Towers(length=384, embedding=24, widths=(32, 64, 128), hidden=256)
PRESETS: dict[str, Towers] = {
    "reranker": Reranker(),
    "reranker-small": Reranker(
        embedding=16, widths=(24,), hidden=24, premises=128, units=24, rounds=2
    ),
    "deepmath-1": _STAGE_1,
    "deepmath-2": _STAGE_2,
    "deepmath-1-medium": Towers(length=384, embedding=32, widths=(64, 128, 256), hidden=512),
    "deepmath-2-medium": replace(
        _STAGE_2, length=128, embedding=256, widths=(128, 128, 256), hidden=512
    ),
    "deepmath-1-small": _STAGE_1_SMALL,
    "deepmath-2-small": replace(
        _STAGE_1_SMALL,
        unit="tokens",
        length=128,
        embedding=128,
        frozen_embedding=True,
        widths=(64, 128, 128),
    ),
}


def cross_entropy(labels: Tensor, logits: Tensor) -> Tensor:
    """Summed over a goal's premises, so that the logits are calibrated on a whole shortlist."""
    present, needed = ops.cast(labels >= 0, "float32"), ops.relu(labels)
    losses = (ops.softplus(logits) - needed[..., None] * logits) * present[..., None]
    weights = ops.array(OUTPUT_WEIGHTS[: logits.shape[-1]])
    size = ops.maximum(ops.sum(needed, axis=1), TYPICAL_PROOF)
    return ops.sum(losses * weights, axis=(1, 2)) * ops.rsqrt(size * TYPICAL_PROOF)


def worst_rank(labels: Tensor, logits: Tensor) -> Tensor:
    """The logarithm of the smallest slice that holds a whole machine proof, smoothed."""
    scores, needed = logits[..., 0], labels >= 1
    worst = -ops.logsumexp(ops.where(needed, -2 * scores, -1e4), axis=1, keepdims=True) / 2
    ahead = ops.where(labels >= 0, ops.sigmoid(2 * (scores - worst)), 0.0)
    return 10 * ops.log(TYPICAL_PROOF + ops.sum(ahead, axis=1))


def all_in_top_32(labels: Tensor, logits: Tensor) -> Tensor:
    """Whether every premise of a machine proof that is on the shortlist is among the best 32."""
    scores = ops.where(labels >= 0, logits[..., 0], -1e9)
    worst = ops.min(ops.where(labels >= 1, scores, 1e9), axis=1, keepdims=True)
    return ops.cast(ops.sum(ops.cast(scores >= worst, "int32"), axis=1) <= 32, "float32")


class PremiseRecipe(Recipe[Towers]):
    presets = PRESETS

    def build(self, preset: Towers, sizes: Mapping[str, int]) -> TowersNetwork:
        network = preset.network(sizes[WORDS])
        blank = {"conjecture": "", "premise": [""], "needed": [0]}
        arrays = premise_batches.collect([blank | dict.fromkeys(premise_batches.GRAPH, b"")], {})
        arrays["words"] = np.zeros((2, preset.length), np.int32)
        rng = np.random.default_rng(0)
        network(premise_batches.batch(replace(preset, premises=2), arrays, [0], rng)[0])
        return network

    def compile(self, network: keras.Model, optimizer: keras.optimizers.Optimizer) -> None:
        reranks = isinstance(network.preset, Reranker)
        weight = network.preset.worst_rank if reranks else 0

        def loss(labels: Tensor, logits: Tensor) -> Tensor:
            return cross_entropy(labels, logits) + weight * worst_rank(labels, logits)

        network.compile(optimizer, loss, metrics=[all_in_top_32] if reranks else [])

    def batches(
        self, preset: Towers, arrays: Arrays, size: int, rng: np.random.Generator
    ) -> Iterator[Batch]:
        return premise_batches.batches(preset, arrays, size, rng)


RECIPE = PremiseRecipe()
