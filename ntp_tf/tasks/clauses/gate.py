"""The measure of a clause model: problems proved within a number of processed clauses."""

import ctypes
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ntp_tf.corpora.corpus import open_corpus
from ntp_tf.corpora.problems import CorpusProblem
from ntp_tf.corpora.splits import Split
from ntp_tf.errors import InputError, SetupError
from ntp_tf.inference.guide import ModelGuide
from ntp_tf.inference.models import ModelLocation
from ntp_tf.logic.szs import Status
from ntp_tf.progress import progress
from ntp_tf.prover.prover import Prover
from ntp_tf.prover.settings import Attempt, Mode, Settings
from ntp_tf.prover.workers import in_order
from ntp_tf.training.config import Positive

LIBRARY_PREMISES = 32
_ADDR_NO_RANDOMIZE, _QUERY = 0x0040000, 0xFFFFFFFF  # of Linux's personality(2)
log = logging.getLogger(__name__)


class ClauseGate(msgspec.Struct, frozen=True):
    corpus: Path | None = None  # default: the first of data.searches
    variant: str | None = None
    library: Path | None = None  # each problem gets its best facts, ranked by k-NN
    sample: Positive = 200
    clauses: Positive = 300  # the budget, in processed clauses
    seconds: Annotated[float, msgspec.Meta(gt=0)] = 30  # only stops a search that runs away
    jobs: Positive = 1


def count_proved(
    gate: ClauseGate, split: Split, models: ModelLocation | None, search: Mapping[str, Any]
) -> int:
    """In hybrid mode. A model searches with its own settings; without one, size ranks clauses."""
    problems = gate_problems(gate, split)
    guide = ModelGuide(models, gate.library, "knn", None if models else Settings.of(search))
    schedule = [Attempt(Mode.HYBRID, premises=LIBRARY_PREMISES if gate.library else None)]
    prover = Prover(guide, seconds=gate.seconds, clauses=gate.clauses, schedule=schedule)
    with fixed_addresses():
        found = in_order(partial(_status, prover), problems, gate.jobs)
        statuses = list(progress(f"  {split}", found, total=len(problems)))
    proved, late = sum(status.proved for status in statuses), statuses.count(Status.TIMEOUT)
    log.info(
        "  %s: %d of %d %s problems",
        "network" if models else "no network",
        proved,
        len(problems),
        split,
    )
    if late:
        log.warning("  %d ran out of time before clauses; raise gate.seconds", late)
    return proved


def gate_problems(gate: ClauseGate, split: Split) -> list[CorpusProblem]:
    if gate.corpus is None:
        raise InputError("gate.corpus must name the problems that the gate proves")
    corpus = open_corpus(gate.corpus)
    corpus.check_split()
    return corpus.problems(split, gate.sample, gate.variant)


@contextmanager
def fixed_addresses() -> Iterator[None]:
    """Start child processes as `setarch -R` does. E orders some things by their addresses."""
    personality = ctypes.CDLL(None).personality
    before = personality(_QUERY)
    if before < 0 or personality(before | _ADDR_NO_RANDOMIZE) < 0:  # as under Docker's seccomp
        log.warning("  cannot turn off address randomisation, so E's searches may vary a little")
        yield
        return
    try:
        yield
    finally:
        personality(before)


def _status(prover: Prover, problem: CorpusProblem) -> Status:
    result = prover.prove(problem.read, problem.name)
    if result.status is Status.ERROR:  # a broken E must not pass for a weak model
        raise SetupError(f"{problem.name}: {result.message}")
    return result.status
