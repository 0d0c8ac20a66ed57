"""DeepMath's stage 2: a symbol's embedding is stage 1's embedding of its definition."""

from collections.abc import Mapping, Sequence

import keras
import numpy as np
from numpy.typing import NDArray

from ntp_tf.models.premise_towers import TowersNetwork

_BATCH = 64


def embed_definitions(
    stage_1: TowersNetwork,
    stage_2: TowersNetwork,
    vocabulary: Sequence[str],
    definitions: Mapping[str, NDArray[np.integer]],
) -> None:
    """Set stage 2's embeddings from each definition's characters. Other words stay random."""
    table = stage_2.words.embeddings.numpy().copy()
    rows = [row for row, word in enumerate(vocabulary) if word in definitions]
    characters = np.array([definitions[vocabulary[row]] for row in rows], np.int32)
    embedded = np.concatenate(
        [
            keras.ops.convert_to_numpy(stage_1.embed_premises(characters[start : start + _BATCH]))
            for start in range(0, len(rows), _BATCH)
        ]
    )
    if embedded.shape[1] != table.shape[1]:
        raise ValueError(f"stage 1 gives {embedded.shape[1]} numbers, not {table.shape[1]}")
    # Pooled ReLUs are all positive and much alike: put them on the random rows' scale.
    table[rows] = (embedded - embedded.mean(axis=0)) / (embedded.std(axis=0) + 1e-3) * table.std()
    stage_2.words.embeddings.assign(table)
