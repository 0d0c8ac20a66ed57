"""Premise records as arrays, and fixed-shape batches of them.

A split's arrays hold each distinct formula once, as a row of `words`; row 0 is padding. Every
other array is the goals' lists end to end, with NAME_ends marking where each goal's stops.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ntp_tf.tasks.premises.layout import GRAPH, NODE_WIDTH, NODES, SIGNALS
from ntp_tf.training.preset import Arrays, Batch

ABSENT = -1.0  # the label of padding


def collect(records: Iterable[Mapping[str, Any]], numbers: dict[Any, int]) -> dict[str, Any]:
    """All arrays but `words`. `numbers` gives each formula's row there, and gains new ones."""
    lists = defaultdict(list)
    for record in records:
        formulas = [record["conjecture"], *record["premise"]]
        rows = np.array([numbers.setdefault(text, len(numbers) + 1) for text in formulas], np.int32)
        lists["conjecture"].append(rows[:1])
        lists["premise"].append(rows[1:])
        lists["needed"].append(np.asarray(record["needed"], np.float16))
        for name, (kind, width) in GRAPH.items():
            lists[name].append(np.frombuffer(record[name], kind).reshape(-1, width))
    arrays = {name: np.concatenate(parts) for name, parts in lists.items()}
    return arrays | {f"{n}_ends": np.cumsum([len(p) for p in parts]) for n, parts in lists.items()}


def goal_batches(arrays: Arrays, size: int, rng: np.random.Generator) -> Iterator[list[int]]:
    order = rng.permutation(len(arrays["conjecture"]))
    for start in range(0, len(order) - size + 1, size):
        yield order[start : start + size].tolist()


def texts(arrays: Arrays, goals: Sequence[int], premises: int) -> Batch:
    """The words and labels of some goals, and of the first so many premises of each."""
    shape = (len(goals), premises)
    rows, labels = np.zeros(shape, np.int32), np.full(shape, ABSENT, np.float32)
    for line, goal in enumerate(goals):
        for name, padded in (("premise", rows), ("needed", labels)):
            kept = arrays[name][span(arrays, name, goal)][:premises]
            padded[line, : len(kept)] = kept
    words = arrays["words"]
    return {"conjecture": words[arrays["conjecture"][goals]], "premise": words[rows]}, labels


def span(arrays: Arrays, name: str, goal: int) -> slice:
    """Where a goal's list is in the array `name`."""
    ends = arrays[f"{name}_ends"]
    return slice(ends[goal - 1] if goal else 0, ends[goal])


def shortlist_graphs(
    arrays: Arrays, goals: Sequence[int], premises: int
) -> dict[str, NDArray[Any]]:
    graphs: dict[str, NDArray[Any]] = {}
    graphs["signals"] = np.zeros((len(goals), premises, SIGNALS), np.float16)
    for kind, count in NODES.items():
        graphs[f"{kind}_nodes"] = np.zeros((len(goals), count, NODE_WIDTH), np.float16)
        graphs[f"{kind}_links"] = np.zeros((len(goals), premises, count), np.uint8)
    for line, goal in enumerate(goals):
        for name, padded in graphs.items():
            values = arrays[name][span(arrays, name, goal)]
            if name.endswith("_links"):
                facts, nodes, bits = values[: np.searchsorted(values[:, 0], premises)].T
                padded[line, facts, nodes] = bits
            else:
                padded[line, : len(values)] = values[: padded.shape[1]]
    return graphs
