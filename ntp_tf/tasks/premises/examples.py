"""The Beam job from libraries to (conjecture, premise, needed) records.

A record is one goal with its shortlist, since the reranker judges the premises together:

problem, setting  the theorem's name, and which of an order and proofs it knew
conjecture        its formula
candidates        how many facts it may use
premise, needed   the formulas that retrieval ranks best, and how surely each is needed
signals, ...      the shortlist's graph, as bytes (see `layout.GRAPH`), or empty
"""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from msgspec import Meta, Struct, to_builtins

from ntp_tf.corpora.ordered import OrderedCorpus
from ntp_tf.corpora.splits import SPLITS, Split
from ntp_tf.errors import InputError
from ntp_tf.files import scratch_folder
from ntp_tf.jobs.records import Manifest, encode_example, read_manifest, shard
from ntp_tf.jobs.runner import advance, pipeline
from ntp_tf.jobs.sink import Part, WriteParts
from ntp_tf.library.library import Library
from ntp_tf.library.retrieval.examples import Example, ExampleBuilder, proved_examples, variations
from ntp_tf.library.retrieval.shortlist import SHORTLIST_FORMAT
from ntp_tf.library.sources import Additions, open_source
from ntp_tf.library.store import create_library, open_library
from ntp_tf.tasks.premises.layout import GRAPH

type Positive = Annotated[int, Meta(gt=0)]
# A record takes about 300 kB, and Beam's local runner would hold them all to shuffle them. So the
# goals are dealt into files before their records are made.
SHARD_GOALS = 64
type Dealt = tuple[str, Path, list[Example]]  # a shard's key, its library and its goals


class Sampling(Struct, frozen=True, kw_only=True):
    goals: Positive | None = None  # training goals from each source; default: all
    valid_goals: Positive | None = None  # as many again for test
    besides: tuple[str, ...] = ()  # theorems that are taken whatever those samples hold
    shortlist: Positive = 768
    texts_only: bool = False  # for DeepMath's selectors: each theorem once, and no graph


def write_premise_examples(
    sources: Sequence[Path],
    out: str,
    sampling: Sampling,
    additions: Additions | None = None,
    beam_args: Sequence[str] = (),
) -> Manifest:
    """Each source is a library, or what one is built from. `additions` extend the first.

    Libraries are prepared beside `out`, where Beam's workers can read them. They must be local
    files, so with a remote `out` the workers have to share this machine's temporary folder.
    """
    sink = WriteParts(out, "premises", {**to_builtins(sampling), "graph_format": SHORTLIST_FORMAT})
    beside = None if FileSystems.get_scheme(out) else Path(sink.folder).parent
    if beside:
        beside.mkdir(parents=True, exist_ok=True)
    with scratch_folder(beside) as scratch:
        shards: list[Dealt] = []
        for number, source in enumerate(sources):
            library, corpus = open_source(source, None if number else additions)
            folder = scratch / str(number)
            create_library(library, folder)
            for split, examples in _deal(library, corpus, sampling):
                shards.append((f"{split}/{len(shards)}", folder, examples))
        if empty := {"train", "valid"} - {key.partition("/")[0] for key, _, _ in shards}:
            raise InputError(f"no proved theorem falls in the {min(empty)} split; add proofs")
        try:
            with pipeline(beam_args, sum(len(varied) for _, _, varied in shards), " goals") as job:
                _ = job | beam.Create(shards) | "Records" >> beam.Map(_records, sampling) | sink
        finally:
            _builder.cache_clear()
    return read_manifest(out)


def _deal(
    library: Library, corpus: OrderedCorpus | None, sampling: Sampling
) -> Iterator[tuple[Split, list[Example]]]:
    for split in SPLITS:
        size = sampling.goals if split == "train" else sampling.valid_goals
        plain = proved_examples(library, corpus, split, size, sampling.besides)
        posed = (each for example in plain for each in variations(example, corpus))
        varied = plain if sampling.texts_only else list(posed)
        for start in range(0, len(varied), SHARD_GOALS):
            yield split, varied[start : start + SHARD_GOALS]


@functools.cache
def _builder(folder: Path) -> ExampleBuilder:
    return ExampleBuilder(open_library(folder))


def _records(dealt: Dealt, sampling: Sampling) -> Part:
    key, folder, examples = dealt
    made = functools.partial(_builder(folder).record, with_graph=not sampling.texts_only)
    records = [made(example, sampling.shortlist) for example in examples]
    advance(len(examples))
    blank = dict.fromkeys(GRAPH, b"")
    return shard(key, [encode_example(blank | record) for record in records if record])
