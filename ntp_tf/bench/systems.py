"""A system in a benchmark, ours or a peer, and how it is run on one problem."""

import math
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import override

import msgspec
from msgspec import structs

from ntp_tf import process
from ntp_tf.bench.options import COLD, SystemOptions
from ntp_tf.bench.peers.portfolios import PEERS, Hammer
from ntp_tf.bench.peers.solvers import Solver, SolverFailedError
from ntp_tf.corpora.problems import CorpusProblem
from ntp_tf.inference.contract import ModelInfo
from ntp_tf.inference.guide import ModelGuide
from ntp_tf.inference.models import ModelLocation
from ntp_tf.inference.premise_selectors import NAMES, selector_parts
from ntp_tf.library.library import Library
from ntp_tf.library.store import open_library
from ntp_tf.logic.problem import ProblemReader, parse_statements
from ntp_tf.logic.szs import Status
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.prover import Prover
from ntp_tf.prover.result import Result
from ntp_tf.prover.settings import Mode


@dataclass(frozen=True)
class Case:
    """One problem in the forms that the systems need."""

    problem: CorpusProblem  # beside the library, if there is one
    whole: CorpusProblem  # with every fact that it may use
    reader: ProblemReader
    folder: Path  # for its files


@dataclass(frozen=True)
class _AuthorsGuide(ModelGuide):
    """Knows what the library's author did at each goal: the proofs before it, and no later one."""

    @cached_property
    @override
    def library(self) -> Library | None:
        folder = self.library_folder
        return replace(open_library(folder), later_proofs_vote=False) if folder else None


@dataclass(frozen=True)
class System:
    label: str
    options: SystemOptions
    seconds: float
    models: ModelLocation
    library: Path | None

    @classmethod
    def of(
        cls, label: str, seconds: float, models: ModelLocation, library: Path | None
    ) -> "System":
        options = SystemOptions.parse(label)
        models = ModelLocation(Path(options.models)) if options.models else models
        plain = isinstance(PEERS.get(options.name), Solver)
        library = library if options.library and not plain else None
        return cls(label, options, options.time or seconds, models, library)

    @property
    def peer(self) -> Solver | Hammer | None:
        return PEERS.get(self.options.name)

    @cached_property
    def guide(self) -> ModelGuide:
        if self.peer:
            return _AuthorsGuide(None, self.library, "knn")
        guide = _AuthorsGuide(self.models, self.library, self.options.selector)
        if not self.options.steering:
            guide = replace(
                guide, search=structs.replace(guide.settings(Budget(0)), steering=False)
            )
        if self.options.networks:
            return guide
        return replace(guide, models=None, search=guide.settings(Budget(0)))

    def model_infos(self) -> list[ModelInfo]:
        """Of each model that it may load, if only for its search settings."""
        if self.peer:
            return []
        parts = selector_parts(self.options.selector) if self.options.selector else []
        wanted = [(ModelLocation(Path(part)), "premises") for part in parts if part not in NAMES]
        wanted += [(self.models, name) for name in ("clauses", "premises") if self.models.has(name)]
        return [location.open(name).info for location, name in wanted]

    def problem(self, case: Case) -> CorpusProblem:
        return case.problem if self.library else case.whole

    def run(self, case: Case) -> tuple[Result, float]:
        """The result, and the CPU seconds that it had to stay within."""
        name = case.problem.name
        if self.peer:
            return self._run_peer(self.peer, case)
        if self.options.name == COLD:
            return self._run_cold(case), self.seconds
        prover = Prover(self.guide, Mode(self.options.name), self.seconds, reader=case.reader)
        return prover.prove(self.problem(case).read, name), self.seconds

    def _run_peer(self, peer: Solver | Hammer, case: Case) -> tuple[Result, float]:
        name, file, limit = case.problem.name, case.folder / "peer.p", self.seconds
        if isinstance(peer, Solver):
            file.write_text(peer.text(case.whole, case.reader), encoding="utf-8")
            # What we read once for all problems, it must read for each.
            if case.problem.read(case.reader).included or case.whole != case.problem:
                limit += peer.reading_seconds(file)
        budget, message = Budget(limit), ""
        try:
            if isinstance(peer, Solver):
                status = peer.run(file, budget)
            else:
                with case.reader.timed(lambda: None, budget.meter.paused):
                    problem = self.problem(case).read(case.reader)
                premises = self.guide.premises(problem, peer.widest, budget)
                status = peer.run(problem, premises, file, budget)
        except SolverFailedError as error:
            status, message = Status.ERROR, str(error)
        return Result(name, name, status, budget.meter.seconds, message=message), limit

    def _run_cold(self, case: Case) -> Result:
        """One command for the problem, with every start-up cost counted."""
        file = self.problem(case).write(case.folder / "cold", case.reader)
        command = [sys.executable, "-m", "ntp_tf", "prove", str(file), "--json"]
        command += ["--time", str(self.seconds), *self.models.arguments()]
        command += ["--library", str(self.library)] if self.library else []
        done = process.run(command, "", math.inf)
        fields = msgspec.json.decode(done.output)
        steps = tuple(parse_statements((fields["proof"] or "").partition("% SZS output end")[0]))
        name, status = case.problem.name, Status(fields["status"])
        return Result(name, name, status, done.seconds, fields["scored"], steps=steps)
