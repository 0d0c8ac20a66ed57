"""Training batches of packed clauses and conjectures, all of one shape."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ntp_tf.layers.tree import NO_NODE
from ntp_tf.training.preset import Arrays, Batch

# A conjecture is several times as long as a clause, so batches take this many clauses for each.
GROUP = 16
PER_SYMBOL = {"names": 0, "traits": 0, "heads": 0, "levels": NO_NODE, "negated": 0}  # and fillers
MEANS = "means"  # among the arrays: `means` of another part, whose shapes this one's batches take
type Indices = NDArray[np.intp]


def clause_batches(
    arrays: Arrays, rows: Indices, size: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """One pass over `rows`, at most `size` a batch. Sample weights balance the two labels.

    `arrays` holds `label` and `conjecture_of` for each clause, and `clauses_KEY` and
    `conjectures_KEY` for `lengths` and each key of `PER_SYMBOL`. Filler rows weigh nothing;
    `rows` in the inputs says which example each row is, with -1 for filler.
    """
    if not len(rows):
        return
    labels, conjecture_of = arrays["label"], arrays["conjecture_of"]
    label_weights = balancing_weights(labels[rows])
    rows = rng.permutation(rows)
    rows = rows[np.argsort(conjecture_of[rows], kind="stable")]
    runs = np.split(rows, np.flatnonzero(np.diff(conjecture_of[rows])) + 1)
    groups = [
        part for run in runs for part in np.array_split(run, -(-len(run) // min(GROUP, size)))
    ]
    owners = conjecture_of[[group[0] for group in groups]]

    clauses, conjectures = _Packer(arrays, "clauses", rows), _Packer(arrays, "conjectures", owners)
    # Each group's clauses, clause symbols, conjectures and conjecture symbols.
    costs = np.array(
        [
            (len(group), clauses.lengths[group].sum(), 1, conjectures.lengths[owner])
            for group, owner in zip(groups, owners, strict=True)
        ]
    )
    symbols, conjecture_count, conjecture_symbols = size * arrays.get(MEANS, means(arrays, rows))
    room = np.array(
        [
            size,
            _room(symbols, clauses.lengths[rows].max()),
            int(1.2 * conjecture_count) + 1,
            _room(conjecture_symbols, conjectures.lengths[owners].max()),
        ]
    )
    for chosen, members in _fill(
        groups, rng.permutation(len(groups)), costs, room, clauses.lengths
    ):
        taken = np.concatenate(members)
        inputs = {
            "clauses": clauses.pack(taken, size, room[1]),
            "conjectures": conjectures.pack(owners[chosen], room[2], room[3]),
            "conjecture_of": padded(
                np.repeat(range(len(chosen)), list(map(len, members))), size, 0
            ),
            "rows": padded(taken, size, -1),
        }
        weights = np.pad(label_weights[labels[taken]], (0, size - len(taken)))
        yield inputs, padded(labels[taken], size, 0)[:, None], weights.astype(np.float32)


def means(arrays: Arrays, rows: Indices) -> NDArray[np.float64]:
    """What a batch holds for each clause: its symbols, conjectures, and their symbols."""
    groups = -(-np.bincount(arrays["conjecture_of"][rows]) // GROUP)
    symbols = arrays["clauses_lengths"][rows].sum()
    totals = [symbols, groups.sum(), groups @ arrays["conjectures_lengths"][: len(groups)]]
    return np.array(totals) / max(len(rows), 1)


def balancing_weights(labels: NDArray[Any]) -> NDArray[np.float64]:
    """For an example with each label, so that the two weigh the same in all."""
    return len(labels) / 2 / np.maximum(np.bincount(labels, minlength=2), 1)


def _room(expected: float, longest: np.integer) -> int:
    return max(int(1.15 * expected), int(longest), 1)


def _fill(
    groups: list[Indices], order: Indices, costs: NDArray[Any], room: NDArray[Any], lengths: Indices
) -> Iterator[tuple[list[int], list[Indices]]]:
    """Take groups in order until one does not fit. A group too long for any batch is halved."""
    pending = [(int(index), groups[index], costs[index]) for index in order]
    chosen: list[int] = []
    members: list[Indices] = []
    used = np.zeros_like(room)
    while pending:
        index, group, cost = pending.pop()
        if (cost > room).any():
            for half in np.array_split(group, 2):
                pending.append((index, half, np.array([len(half), lengths[half].sum(), *cost[2:]])))
            continue
        if (used + cost > room).any():
            yield chosen, members
            chosen, members, used = [], [], np.zeros_like(room)
        chosen.append(index)
        members.append(group)
        used += cost
    yield chosen, members


class _Packer:
    """Packs any of the `used` formulas of one tower."""

    def __init__(self, arrays: Arrays, tower: str, used: Indices) -> None:
        self.columns = {key: arrays[f"{tower}_{key}"] for key in PER_SYMBOL}
        self.lengths = arrays[f"{tower}_lengths"].astype(np.intp)
        self.starts = np.cumsum(self.lengths) - self.lengths
        in_use = np.repeat(np.bincount(used, minlength=len(self.lengths)) > 0, self.lengths)
        levels = np.count_nonzero(np.bincount(self.columns["levels"][in_use]))
        self.slots = np.zeros(levels + 1, np.int32)  # one more for the filler's level

    def pack(self, formulas: Indices, count: int, symbols: int) -> dict[str, NDArray[np.int32]]:
        lengths = self.lengths[formulas]
        segments, source = end_to_end(self.starts[formulas], lengths)
        return {
            **{k: padded(self.columns[k][source], symbols, fill) for k, fill in PER_SYMBOL.items()},
            "segments": padded(segments, symbols, count),
            "lengths": padded(lengths, count, 0),
            "slots": self.slots,
        }


def end_to_end(starts: Indices, lengths: Indices) -> tuple[Indices, Indices]:
    """For each row of some runs laid end to end: which run it is in, and where it came from."""
    segments = np.repeat(np.arange(len(lengths)), lengths)
    shifts = starts - (np.cumsum(lengths) - lengths)
    return segments, np.arange(len(segments)) + shifts[segments]


def padded(values: NDArray[Any], length: int, filler: int) -> NDArray[np.int32]:
    whole = np.full((length, *values.shape[1:]), filler, np.int32)
    whole[: len(values)] = values
    return whole
