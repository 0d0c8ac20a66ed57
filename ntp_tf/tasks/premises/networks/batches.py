"""Premise records as arrays, and the parts of a batch.

A split's arrays hold each distinct formula once, as a row of `words`; row 0 is padding. Every
other array is the goals' lists end to end, with NAME_ends marking where each goal's stops.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from ntp_tf.layers.link_exchange import RELATIONS
from ntp_tf.tasks.premises.layout import GRAPH, NODES, PADDING
from ntp_tf.training.preset import Arrays

type Places = NDArray[Any]  # [goals, N] places in each shortlist, rising, and then -1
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


def packed(name: str, rows: NDArray[Any], window: int) -> dict[str, NDArray[Any]]:
    """Rows of `words` end to end, as `SelectorNetwork.embed_packed` takes them."""
    gapped = np.pad(rows.astype(np.int32), ((0, 0), (window // 2, 0)))
    kept = (gapped != PADDING) | (np.arange(gapped.shape[1]) < window // 2)
    words, whose = gapped[kept], np.nonzero(kept)[0].astype(np.int32)
    return {name: _rounded(words, PADDING), f"whose_{name}": _rounded(whose, 0)}


def _rounded(values: NDArray[Any], blank: int) -> NDArray[Any]:
    """Never empty. JAX compiles for each shape, so there the length is a power of two."""
    size = 1 << len(values).bit_length() if keras.backend.backend() == "jax" else len(values) + 1
    padding = np.full((size - len(values), *values.shape[1:]), blank, values.dtype)
    return np.concatenate([values, padding])


def span(arrays: Arrays, name: str, goal: int) -> slice:
    """Where a goal's list is in the array `name`."""
    ends = arrays[f"{name}_ends"]
    return slice(ends[goal - 1] if goal else 0, ends[goal])


def listed(arrays: Arrays, name: str, goals: Sequence[int], places: Places, blank: float) -> Any:
    """The goals' lists in the array `name` at their `places`, padded with `blank`."""
    values = arrays[name]
    padded = np.full((*places.shape, *values.shape[1:]), blank, values.dtype)
    for line, goal in enumerate(goals):
        taken = places[line][places[line] >= 0]
        padded[line, : len(taken)] = values[span(arrays, name, goal)][taken]
    return padded


def shortlist_graphs(
    arrays: Arrays, goals: Sequence[int], places: Places
) -> dict[str, NDArray[Any]]:
    """The graphs of the premises at `places`, end to end, without nodes that none links to."""
    graphs = {"signals": listed(arrays, "signals", goals, places, 0)}
    for kind in NODES:
        nodes, links, count = [], [], 0
        for line, goal in enumerate(goals):
            taken = places[line][places[line] >= 0]
            stored = arrays[f"{kind}_links"][span(arrays, f"{kind}_links", goal)]
            facts, ends, bits = stored[np.isin(stored[:, 0], taken)].T
            linked, ends = np.unique(ends, return_inverse=True)
            nodes.append(arrays[f"{kind}_nodes"][span(arrays, f"{kind}_nodes", goal)][linked])
            link, relation = np.nonzero(bits[:, None] >> np.arange(RELATIONS) & 1)
            premise = line * places.shape[1] + np.searchsorted(taken, facts[link])
            links.append(np.stack([premise, count + ends[link], relation], axis=1))
            count += len(linked)
        graphs[f"{kind}_nodes"] = _rounded(np.concatenate(nodes), 0)
        graphs[f"{kind}_links"] = _rounded(np.concatenate(links, dtype=np.int32), -1)
    return graphs
