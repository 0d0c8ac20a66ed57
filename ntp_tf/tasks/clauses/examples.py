"""The Beam job that turns proof searches into (negated conjecture, clause, used) records."""

import hashlib
import itertools
import math
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import apache_beam as beam
import msgspec
from msgspec import Meta, Struct

from ntp_tf.corpora.corpus import open_corpus
from ntp_tf.corpora.ordered import OrderedCorpus
from ntp_tf.corpora.problems import CorpusProblem
from ntp_tf.corpora.proofs import read_proofs
from ntp_tf.corpora.splits import Split
from ntp_tf.corpora.tstp import spelled
from ntp_tf.errors import InputError
from ntp_tf.inference.guide import ModelGuide
from ntp_tf.inference.models import ModelLocation
from ntp_tf.jobs.records import Features, Manifest, WriteRecords, encode_example, read_manifest
from ntp_tf.jobs.runner import pipeline
from ntp_tf.jobs.sweep import HintedProblem, Sweep
from ntp_tf.library.store import open_library
from ntp_tf.prover.clause_text import VARIABLE
from ntp_tf.prover.encoding import CLAUSIFICATION, MAX_AXIOM_TEXT
from ntp_tf.prover.eprover import executable
from ntp_tf.prover.prover import Prover
from ntp_tf.prover.result import Result, Trace
from ntp_tf.prover.settings import Attempt, Mode, Settings
from ntp_tf.tasks.clauses.searches import HintedSweep, RankedFacts, WatchedGuide

# Of each of valid and test, beside a sample of train: enough to measure accuracy on.
MAX_HELD_OUT = 500


class Searches(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The proof searches to learn from in one corpus."""

    corpus: Path
    variant: str | None = None
    split: Split | None = None  # only this one; default: train, and some of valid and test
    sample: Annotated[int, Meta(ge=1)] | None = None  # problems of that split
    skip: Annotated[int, Meta(ge=0)] = 0  # its problems that come before the sample
    proofs: Path | None = None  # in place of a sample: the theorems proved here, with these hints
    seconds: Annotated[float, Meta(gt=0)] = 1.0
    clauses: Annotated[int, Meta(ge=1)] | None = None  # a limit that timing cannot move
    models: Path | None = None  # search in hybrid mode with these, and not with E alone
    library: Path | None = None  # each problem gets its best facts, ranked by k-NN
    premises: Annotated[int, Meta(ge=1)] = 32  # so many


class Negatives(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How many unused clauses to draw for each used one. Infinity takes them all."""

    processed: Annotated[float, Meta(ge=0)] = 1.0
    unprocessed: Annotated[float, Meta(ge=0)] = 0.0  # the paper's starred rows


def write_clause_examples(
    searches: Sequence[Searches],
    out: str,
    negatives: Negatives = Negatives(),  # noqa: B008  (frozen)
    *,
    search: Settings = Settings(),  # noqa: B008
    models: ModelLocation | None = None,
    cache: str | None = None,
    beam_args: Sequence[str] = (),
) -> Manifest:
    """Each problem's records go to its split. `cache` keeps the searches, for a later run.

    `models`, which may be on a server, guide the searches that name none of their own.
    """
    executable()
    settings = {"clausification": CLAUSIFICATION, "strategy": search.strategy}
    sink = WriteRecords(out, "clauses", settings | {"negatives": msgspec.to_builtins(negatives)})
    sweeps = [(_problems(each), _sweep(each, search, models, cache)) for each in searches]
    with pipeline(beam_args, total=sum(len(problems) for problems, _ in sweeps)) as root:
        results = [
            root | f"Problems {i}" >> beam.Create(problems) | f"Prove {i}" >> beam.ParDo(sweep)
            for i, (problems, sweep) in enumerate(sweeps)
        ]
        _ = results | beam.Flatten() | "Label" >> beam.FlatMap(_records, negatives) | sink
    try:
        return read_manifest(out)
    except InputError:
        raise InputError("no problem was proved, so there is nothing to learn from") from None


def held_out_sample(train: int | None) -> int | None:
    return train and min(math.ceil(train / 8), MAX_HELD_OUT)


def _problems(searches: Searches) -> list[HintedProblem]:
    corpus = open_corpus(searches.corpus)
    corpus.check_split()
    if searches.proofs:
        fair = {spelled(n): n for n in corpus.theorem_names() if n not in corpus.twins}
        proved = ((fair[n], used) for n, used in read_proofs(searches.proofs) if n in fair)
        return [HintedProblem(corpus.problem(n, searches.variant), (*used,)) for n, used in proved]
    known = corpus.proofs if isinstance(corpus, OrderedCorpus) else {}
    held_out = held_out_sample(searches.sample)
    names = corpus.names(searches.split or "train")[searches.skip :][: searches.sample]
    # Records that skip problems extend others, which have the held-out ones.
    if not searches.skip and not searches.split:
        names += [*corpus.names("valid", held_out), *corpus.names("test", held_out)]
    return [
        HintedProblem(corpus.problem(n, searches.variant), tuple(known.get(n, ()))) for n in names
    ]


def _sweep(
    searches: Searches, search: Settings, models: ModelLocation | None, cache: str | None
) -> Sweep:
    models = ModelLocation(searches.models) if searches.models else models
    models = models and models.held("clauses")
    unguided = prover = Prover(
        ModelGuide(None, search=search),
        seconds=searches.seconds,
        clauses=searches.clauses or math.inf,
        schedule=[Attempt(strategy=search.strategy)],
        traced=True,
    )
    if models:
        guide = WatchedGuide(models, search=search)
        prover = replace(unguided, guide=guide, schedule=[Attempt(Mode.HYBRID)])
    guided = (models.open("clauses").info.digest, search.rounds) if models and cache else None
    limits = searches.seconds, searches.clauses, MAX_AXIOM_TEXT
    label = repr((CLAUSIFICATION, search.strategy, limits, guided))
    facts = None
    if searches.library:
        # The premise network has learnt the training proofs, so it would rank them too well.
        facts = RankedFacts(ModelGuide(None, searches.library.resolve(), "knn"), searches.premises)
        library = open_library(searches.library)
        label += repr((facts.top, searches.library, len(library.entries), len(library.proved)))
    return HintedSweep(prover, unguided, facts, cache, label)


def _records(
    swept: tuple[CorpusProblem, Result], negatives: Negatives
) -> Iterator[tuple[str, bytes]]:
    problem, result = swept
    if not (trace := result.trace) or not trace.conjecture:
        return
    axioms = trace.axioms
    digest = hashlib.blake2b(axioms.encode(), digest_size=8).hexdigest()
    shared = {"problem": problem.name, "conjecture": trace.conjecture, "axioms_id": digest}
    for clause, label, processed in label_clauses(trace, negatives, problem.name):
        labelled: Features = {"clause": clause, "label": label, "processed": processed}
        yield problem.split, encode_example({**shared, **labelled, "axioms": axioms})
        axioms = ""  # they are far longer than the rest, so only one record has them


def label_clauses(trace: Trace, negatives: Negatives, seed: str) -> Iterator[tuple[str, int, int]]:
    """(clause, used in the proof, processed). No variant of a used clause is a negative."""
    seen = {clause_shape("$false")}

    def distinct(clauses: Sequence[str]) -> Iterator[str]:
        for clause in clauses:
            if (shape := clause_shape(clause)) not in seen:
                seen.add(shape)
                yield clause

    used = list(distinct(trace.used))
    yield from ((clause, 1, 1) for clause in used)
    draw = random.Random(seed).sample
    # Of two prints of a processed clause the first must win; see `Trace`.
    processed = list(distinct(trace.processed))
    wanted = round(min(len(processed), negatives.processed * len(used)))
    yield from ((clause, 0, 1) for clause in draw(processed, wanted))
    unprocessed = distinct(draw(trace.unprocessed, len(trace.unprocessed)))
    wanted = round(min(len(trace.unprocessed), negatives.unprocessed * len(used)))
    yield from ((clause, 0, 0) for clause in itertools.islice(unprocessed, wanted))


def clause_shape(clause: str) -> frozenset[frozenset[str]]:
    """Equal for clauses that differ in variable names or the order of literals and of sides."""
    literals = VARIABLE.sub("X", clause).split("|")
    return frozenset(frozenset(re.split("(!?=)", literal)) for literal in literals)
