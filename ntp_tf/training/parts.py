"""A split of any size, in parts that each fit in memory.

The records are first dealt out to files on a local disk. Each part is then a random sample of the
split, so that training can take one part after another and shuffle only within it. A part is
tokenised when it is first needed, and from then on read back as arrays.
"""

import ctypes
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import override

import numpy as np
import tensorflow as tf

from ntp_tf.progress import progress
from ntp_tf.training.preset import Arrays
from ntp_tf.training.task import Transformed

PART_BYTES = 128 << 20  # of records, whose tokenising takes a few times as much memory
_BATCH = 256  # records; a premise record has some 100 kB

type Tokenise = Callable[[tf.data.Dataset], Arrays]


def in_parts(
    records: tf.data.Dataset, key: str | None, tokenise: Tokenise, folder: Path
) -> Sequence[Arrays]:
    """Records that agree on the feature `key` share a part. Without a key there is one part."""
    _keep_freed_memory()
    batches = records.batch(_BATCH)
    size = sum(map(int, batches.map(_bytes).as_numpy_iterator())) if key else 0
    if not key or size <= PART_BYTES:
        return [tokenise(records)]
    folder.mkdir()
    paths = [folder / str(number) for number in range(math.ceil(size / PART_BYTES))]
    place = functools.partial(_placed, key=key, parts=len(paths))
    bar = progress("  dealing records", unit="B", total=size, unit_scale=True)
    with ExitStack() as stack, bar:
        writers = [stack.enter_context(tf.io.TFRecordWriter(str(path))) for path in paths]
        for batch, numbers in batches.map(place).as_numpy_iterator():
            for record, number in zip(batch, numbers.tolist(), strict=True):
                writers[number].write(record)
            bar.update(sum(map(len, batch)))
    return _OnDisk([path for path in paths if path.stat().st_size], tokenise)


def vocabulary_lines(transform: Transformed, name: str) -> Iterator[bytes]:
    """What Transform counted in a split, which grows with the split too."""
    with tf.io.gfile.GFile(transform.vocabulary_file_by_name(name), "rb") as file:
        yield from (line.removesuffix(b"\n") for line in file)


class _OnDisk(Sequence[Arrays]):
    def __init__(self, paths: list[Path], tokenise: Tokenise) -> None:
        self._paths, self._tokenise = paths, tokenise

    @override
    def __len__(self) -> int:
        return len(self._paths)

    @override
    def __getitem__(self, number: int) -> Arrays:  # type: ignore[override]
        records = self._paths[number]
        if (stored := records.with_suffix(".npz")).exists():
            with np.load(stored) as archive:
                return dict(archive)
        arrays = self._tokenise(tf.data.TFRecordDataset(str(records)))
        np.savez(stored, allow_pickle=False, **arrays)
        records.unlink()
        return arrays


def _keep_freed_memory() -> None:
    """With a small heap, glibc would unmap each step's tensors, and fault them in again."""
    trim_threshold, top_pad, mmap_max, arena_max = -1, -2, -4, -8
    options = {trim_threshold: 1 << 30, top_pad: 64 << 20, mmap_max: 0, arena_max: 1}
    for option, value in options.items():
        ctypes.CDLL(None).mallopt(option, value)


def _bytes(batch: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(tf.strings.length(batch), tf.int64))


def _placed(batch: tf.Tensor, key: str, parts: int) -> tuple[tf.Tensor, tf.Tensor]:
    values = tf.io.parse_example(batch, {key: tf.io.FixedLenFeature([], tf.string)})[key]
    return batch, tf.strings.to_hash_bucket_fast(values, parts)
