"""Premise records as arrays, and fixed-shape batches of them.

A split's arrays hold each distinct formula once, as a row of `words`; row 0 is padding. Every
other array is the goals' lists end to end, with NAME_ends marking where each goal's stops.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ntp_tf.models.premise_reranker import NODE_WIDTH, NODES, SIGNALS, Reranker
from ntp_tf.models.premise_towers import Towers
from ntp_tf.models.recipe import Arrays, Batch

ABSENT = -1.0  # the label of padding
# How a record's bytes hold the graph: each feature's type and its values to a line.
GRAPH = {
    "signals": ("<f2", SIGNALS),
    **{f"{kind}_nodes": ("<f2", NODE_WIDTH) for kind in NODES},
    **{f"{kind}_links": ("<i2", 3) for kind in NODES},
}


def collect(records: Iterable[Mapping[str, Any]], numbers: dict[Any, int]) -> dict[str, Any]:
    """All arrays but `words`. `numbers` gives each formula's row there, and gains new ones."""
    lists = defaultdict(list)
    for record in records:
        texts = [record["conjecture"], *record["premise"]]
        rows = np.array([numbers.setdefault(text, len(numbers) + 1) for text in texts], np.int32)
        lists["conjecture"].append(rows[:1])
        lists["premise"].append(rows[1:])
        lists["needed"].append(np.asarray(record["needed"], np.float16))
        for name, (kind, width) in GRAPH.items():
            lists[name].append(np.frombuffer(record[name], kind).reshape(-1, width))
    arrays = {name: np.concatenate(parts) for name, parts in lists.items()}
    return arrays | {f"{n}_ends": np.cumsum([len(p) for p in parts]) for n, parts in lists.items()}


def batches(preset: Towers, arrays: Arrays, size: int, rng: np.random.Generator) -> Iterator[Batch]:
    order = rng.permutation(len(arrays["conjecture"]))
    for start in range(0, len(order) - size + 1, size):
        yield batch(preset, arrays, order[start : start + size].tolist(), rng)


def batch(preset: Towers, arrays: Arrays, goals: Sequence[int], rng: np.random.Generator) -> Batch:
    shape = (len(goals), preset.premises)
    rows, labels = np.zeros(shape, np.int32), np.full(shape, ABSENT, np.float32)
    reranks = isinstance(preset, Reranker)
    for line, goal in enumerate(goals):
        needed = _list(arrays, "needed", goal)
        kept = np.arange(len(needed))[: shape[1]] if reranks else _sample(needed, shape[1], rng)
        rows[line, : len(kept)] = _list(arrays, "premise", goal)[kept]
        labels[line, : len(kept)] = needed[kept]
    words = arrays["words"]
    inputs = {"conjecture": words[arrays["conjecture"][goals]], "premise": words[rows]}
    return (inputs | (_graphs(arrays, goals, shape[1]) if reranks else {}), labels)


def _list(arrays: Arrays, name: str, goal: int) -> NDArray[Any]:
    ends = arrays[f"{name}_ends"]
    return arrays[name][ends[goal - 1] if goal else 0 : ends[goal]]


def _sample(needed: NDArray[Any], count: int, rng: np.random.Generator) -> NDArray[Any]:
    """Needed premises, up to half of `count`, and then others, the better ranked more often."""
    positives = rng.permutation(np.flatnonzero(needed > 0))[: count // 2]
    negatives = np.flatnonzero(needed == 0)
    drawn = np.argsort(rng.exponential(size=len(negatives)) * np.sqrt(negatives + 1))
    return np.concatenate([positives, negatives[drawn]])[:count]


def _graphs(arrays: Arrays, goals: Sequence[int], premises: int) -> dict[str, NDArray[Any]]:
    graphs: dict[str, NDArray[Any]] = {}
    graphs["signals"] = np.zeros((len(goals), premises, SIGNALS), np.float16)
    for kind, count in NODES.items():
        graphs[f"{kind}_nodes"] = np.zeros((len(goals), count, NODE_WIDTH), np.float16)
        graphs[f"{kind}_links"] = np.zeros((len(goals), premises, count), np.uint8)
    for line, goal in enumerate(goals):
        for name, padded in graphs.items():
            values = _list(arrays, name, goal)
            if name.endswith("_links"):
                facts, nodes, bits = values[: np.searchsorted(values[:, 0], premises)].T
                padded[line, facts, nodes] = bits
            else:
                padded[line, : len(values)] = values[: padded.shape[1]]
    return graphs
