"""The Beam job from libraries to (conjecture, premise, needed) records.

A record is one goal with its shortlist, since the reranker judges the premises together:

problem, setting  the theorem's name, and which of an order and proofs it was posed with
conjecture        its formula
candidates        how many facts it may use
premise, needed   the formulas that retrieval ranks best, and how surely each is needed
signals, ...      the shortlist's graph, as bytes (see `models.premise_batches.GRAPH`)
"""

import functools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import apache_beam as beam
from msgspec import Meta, Struct, to_builtins

from ntp_tf.corpora.splits import SPLITS, Split
from ntp_tf.errors import InputError
from ntp_tf.jobs.records import Manifest, WriteRecords, encode_example, read_manifest
from ntp_tf.jobs.runner import advance, pipeline
from ntp_tf.library.graph import GRAPH_FORMAT
from ntp_tf.library.lessons import Lesson, Teacher, plain_lessons, variations
from ntp_tf.library.sources import Additions, open_source
from ntp_tf.library.store import create_library, open_library

Positive = Annotated[int, Meta(gt=0)]


class Sampling(Struct, frozen=True, kw_only=True):
    goals: Positive | None = None  # training goals from each source; default: all
    valid_goals: Positive | None = None  # as many again for test
    shortlist: Positive = 768


def write_premise_examples(
    sources: Sequence[Path],
    out: str,
    sampling: Sampling,
    additions: Additions | None = None,
    beam_args: Sequence[str] = (),
) -> Manifest:
    """Each source is a library, or what one is built from. `additions` extend the first.

    Libraries are prepared in a temporary folder, so Beam's workers must share this machine's.
    """
    sink = WriteRecords(out, "premises", {**to_builtins(sampling), "graph_format": GRAPH_FORMAT})
    with tempfile.TemporaryDirectory() as scratch:
        posed: list[tuple[Split, Path, Lesson]] = []
        for number, source in enumerate(sources):
            library, corpus = open_source(source, None if number else additions)
            folder = Path(scratch, str(number))
            create_library(library, folder)
            for split in SPLITS:
                size = sampling.goals if split == "train" else sampling.valid_goals
                for lesson in plain_lessons(library, corpus, split, size):
                    posed += [(split, folder, each) for each in variations(lesson, corpus)]
        if empty := {"train", "valid"} - {split for split, _, _ in posed}:
            raise InputError(f"no proved theorem falls in the {min(empty)} split; add proofs")
        try:
            with pipeline(beam_args, len(posed), " goals") as job:
                record = functools.partial(_record, shortlist=sampling.shortlist)
                _ = job | beam.Create(posed) | "Pose" >> beam.FlatMap(record) | sink
        finally:
            _teacher.cache_clear()
    return read_manifest(out)


@functools.cache
def _teacher(folder: Path) -> Teacher:
    return Teacher(open_library(folder))


def _record(posed: tuple[Split, Path, Lesson], shortlist: int) -> Iterator[tuple[str, bytes]]:
    split, folder, lesson = posed
    if record := _teacher(folder).record(lesson, shortlist):
        yield split, encode_example(record)
    advance()
