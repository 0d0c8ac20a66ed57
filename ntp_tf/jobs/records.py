"""Training records: `tf.Example`s in OUT/SPLIT/*.tfrecord.gz, with a versioned manifest."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import apache_beam as beam
import msgspec
from apache_beam.io.filesystems import FileSystems
from apache_beam.io.tfrecordio import _TFRecordUtil
from tensorflow.core.example.example_pb2 import Example

from ntp_tf.errors import InputError

RECORDS_FORMAT = 1
MANIFEST = "manifest.json"
_SHARDS = 8

Scalar: TypeAlias = str | bytes | int | float
Features: TypeAlias = Mapping[str, Scalar | Sequence[Scalar]]


class Manifest(msgspec.Struct, frozen=True):
    """Written last, so a folder that has one is complete."""

    format: int
    task: str
    counts: dict[str, int]  # records in each split
    settings: dict[str, Any] = {}  # how they were made


def encode_example(features: Features) -> bytes:
    """Serialise a `tf.Example`. Each feature's type follows from its values."""
    example = Example()
    for name, value in features.items():
        values: Any = [value] if isinstance(value, str | bytes | int | float) else value
        feature = example.features.feature[name]
        if not len(values):
            continue
        if isinstance(values[0], str | bytes):
            feature.bytes_list.value.extend(v.encode() if isinstance(v, str) else v for v in values)
        elif isinstance(values[0], int):
            feature.int64_list.value.extend(values)
        else:
            feature.float_list.value.extend(values)
    encoded: bytes = example.SerializeToString(deterministic=True)
    return encoded


def read_manifest(folder: str) -> Manifest:
    path = FileSystems.join(folder, MANIFEST)
    if not FileSystems.exists(path):
        raise InputError(f"{folder} has no {MANIFEST}: it holds no records, or unfinished ones")
    with FileSystems.open(path) as file:
        manifest = msgspec.json.decode(file.read(), type=Manifest)
    if manifest.format > RECORDS_FORMAT:
        raise InputError(f"{folder} has record format {manifest.format}; upgrade ntp-tf")
    return manifest


class WriteRecords(beam.PTransform):
    """Write (split, serialised example) pairs; the result is the same on every runner.

    All splits go through one sink, since Beam's Dask runner drops all sinks but the last.
    """

    def __init__(self, folder: str, task: str, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        if FileSystems.exists(FileSystems.join(folder, MANIFEST)):
            raise InputError(f"{folder} already holds records; name a new folder")
        self._folder, self._task, self._settings = folder, task, dict(settings or {})

    def expand(self, records: beam.PCollection) -> beam.PCollection:
        return (
            records
            | "Shard" >> beam.MapTuple(lambda split, r: (f"{split}/{_hash(r)[0] % _SHARDS}", r))
            | "Gather" >> beam.GroupByKey()
            | "Write" >> beam.FlatMap(_write_shard, self._folder)
            | "Count" >> beam.GroupByKey()
            | "Finish" >> beam.Map(_write_manifest, self._folder, self._task, self._settings)
        )


def _hash(record: bytes) -> bytes:
    return hashlib.blake2b(record, digest_size=8).digest()


def _write_shard(
    group: tuple[str, Iterable[bytes]], folder: str
) -> Iterator[tuple[str, tuple[str, int]]]:
    key, records = group
    split, shard = key.split("/")
    shuffled = sorted(records, key=_hash)
    with FileSystems.create(FileSystems.join(folder, split, f"part-{shard}.tfrecord.gz")) as file:
        for record in shuffled:
            _TFRecordUtil.write_record(file, record)
    yield MANIFEST, (split, len(shuffled))


def _write_manifest(
    group: tuple[str, Iterable[tuple[str, int]]], folder: str, task: str, settings: dict[str, Any]
) -> None:
    name, shards = group
    counts: dict[str, int] = {}
    for split, count in sorted(shards):
        counts[split] = counts.get(split, 0) + count
    with FileSystems.create(FileSystems.join(folder, name)) as file:
        file.write(msgspec.json.encode(Manifest(RECORDS_FORMAT, task, counts, settings)))
