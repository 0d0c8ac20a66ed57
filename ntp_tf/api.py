"""The public functions. A problem is a path, or TPTP text in a `str`."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ntp_tf.errors import InputError
from ntp_tf.files import read_text
from ntp_tf.inference.address_space import NO_ROOM, fits_in_memory
from ntp_tf.inference.guide import ModelGuide
from ntp_tf.inference.models import ModelLocation
from ntp_tf.logic.problem import Problem, ProblemReader
from ntp_tf.logic.syntax import Statement
from ntp_tf.logic.szs import Status
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.eprover import DEFAULT_MEMORY_MB, EProver
from ntp_tf.prover.prover import DEFAULT_SECONDS, Prover
from ntp_tf.prover.result import Result
from ntp_tf.prover.settings import Mode
from ntp_tf.prover.smt import process

if TYPE_CHECKING:
    from ntp_tf.logic.checker import Report

__all__ = ["Mode", "Result", "Status", "check", "open_prover", "prove", "rank", "score"]

type Location = str | PathLike[str]
type Models = Location | ModelLocation | None


class RankedPremise(NamedTuple):
    statement: Statement
    score: float


def open_prover(
    *,
    time: float = DEFAULT_SECONDS,
    mode: Mode | str = Mode.AUTO,
    library: Location | None = None,
    models: Models = None,
    memory: int = DEFAULT_MEMORY_MB,
    selector: str = "model",
    answers: int = 1,
    preload: bool = True,
) -> Prover:
    """A prover to keep for many problems, so that its library and includes are read once.

    With `preload`, the models, library and solvers load now and not when they are first needed.
    """
    if not 0 < time < math.inf:
        raise InputError(f"time must be a positive number of seconds, not {time}")
    if mode not in list(Mode):
        raise InputError(f"no mode {mode!r}; there are {', '.join(Mode)}")
    if answers < 0:
        raise InputError(f"answers must be 0 or more, not {answers}")
    guide, reader = _guide(library, models, selector), ProblemReader(higher_order=True)
    if mode == Mode.AUTO and models in (None, ModelLocation()) and not fits_in_memory():
        # Why3 sets such a limit by default.
        logging.getLogger(__name__).warning("ntp: proving without networks, since %s", NO_ROOM)
        guide = guide.without_models()
    if preload and (library or mode != Mode.E):
        guide.preload()
    if preload and mode in (Mode.AUTO, Mode.INSTANCES):
        process.preload(memory)
    return Prover(guide, Mode(mode), time, e=EProver(memory), reader=reader, answers=answers)


def prove(
    problem: Location,
    *,
    time: float = DEFAULT_SECONDS,
    mode: Mode | str = Mode.AUTO,
    library: Location | None = None,
    models: Models = None,
    memory: int = DEFAULT_MEMORY_MB,
    selector: str = "model",
    answers: int = 1,
) -> Result:
    """Search for `time` CPU seconds. A bad problem is a status in the result, not an exception."""
    made = open_prover(
        time=time,
        mode=mode,
        library=library,
        models=models,
        memory=memory,
        selector=selector,
        answers=answers,
        preload=False,
    )
    return made.prove_text(str(problem)) if _is_text(problem) else made.prove_file(Path(problem))


def check(
    problem: Location | Problem, proof: Location | Result, *, library: Location | None = None
) -> Report:
    """Verify a proof, its answers or a model, given as a result, a path or a prover's output."""
    from ntp_tf.logic.output import check_output

    if isinstance(proof, Result):
        text, origin = proof.proof or proof.model or "", "proof"
    elif _is_text(proof):
        text, origin = str(proof), "proof"
    else:
        text, origin = read_text(Path(proof)), str(proof)
    read, guide = _read(problem), _guide(library, None)
    return check_output(read, text, origin, guide.facts_for(read), partial(guide.all_facts, read))


def rank(
    problem: Location,
    *,
    library: Location | None = None,
    top: int = 32,
    models: Models = None,
    selector: str = "model",
) -> list[RankedPremise]:
    """The premises that the goal most likely needs, in the order that the prover takes them."""
    premises = _guide(library, models, selector).premises(_read(problem), top, Budget(math.inf))
    return list(map(RankedPremise, premises.ranked[:top], premises.scores))


def score(
    conjecture: str, clauses: Sequence[str], *, axioms: str = "", models: Models = None
) -> list[float]:
    """The clause model's logits. `conjecture` is the negation's clauses, as `(c1)&(c2)`.

    `axioms` are the problem's other clauses in the same form. Only a graph network reads them.
    """
    budget = Budget(math.inf)
    scorer = _guide(None, models).clause_scorer(budget, axioms)
    return list(scorer.score(conjecture, clauses, budget))


def _guide(library: Location | None, models: Models, selector: str | None = None) -> ModelGuide:
    if not isinstance(models, ModelLocation):
        models = ModelLocation(None if models is None else Path(models))
    return ModelGuide(models, None if library is None else Path(library), selector)


def _is_text(source: Location) -> bool:
    """Every statement ends in `).`, which no usual file name does."""
    return isinstance(source, str) and ("\n" in source or source.rstrip().endswith(")."))


def _read(problem: Location | Problem) -> Problem:
    if isinstance(problem, Problem):
        return problem
    reader = ProblemReader()
    return (
        reader.parse(str(problem), "problem") if _is_text(problem) else reader.read(Path(problem))
    )
