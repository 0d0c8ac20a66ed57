"""The loop's turns: prove, add the proofs to the library, retrain, and measure."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ntp_tf.corpora.splits import Split
from ntp_tf.errors import InputError
from ntp_tf.inference.models import ModelLocation, versions
from ntp_tf.library.store import create_library, is_library, locked, save_contents
from ntp_tf.loop.lessons import TASKS, Lessons, write_proofs
from ntp_tf.loop.proving import PROVER, Trials
from ntp_tf.loop.report import Counts, Report, Turn
from ntp_tf.loop.theorems import Proofs, Theorems
from ntp_tf.tasks.clauses.examples import held_out_sample
from ntp_tf.training.config import Config
from ntp_tf.training.digests import data_digest
from ntp_tf.training.published import push
from ntp_tf.training.run import exclusive

HELD_OUT = 200  # problems of valid and of test, at the most
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loop:
    """Paths are absolute."""

    theorems: Theorems
    root: Path
    configs: Mapping[str, Config]
    start: ModelLocation | None  # None: no model
    seconds: float = 1.0
    sample: int | None = None  # of the training theorems
    jobs: int = 1

    def run(self, turns: int) -> Report:
        """Go on until `turns` turns are done, those of earlier calls included."""
        saved = self.root / "loop.json"
        with exclusive(self.root / "spans"):
            report = self._resume(saved)
            while len(report.turns) < turns:
                log.info("Turn %d of %d", len(report.turns) + 1, turns)
                if report.pending is None:
                    report.pending = self._new_proofs(report.proofs)
                    report.write(saved)
                report.turns.append(self._turn(report))
                report.pending = report.test = None
                report.write(saved)
            report.test = self._counts("test")
            report.write(saved)
        return report

    def summary(self, report: Report) -> str:
        models = f"Models: {self._serving}" if self._models else "No model was kept."
        return f"{report.table()}\n{models}\nLibrary: {self.root / 'library'}"

    def _resume(self, saved: Path) -> Report:
        inputs = data_digest(self.theorems.source)
        report = Report.read(saved) if saved.exists() else Report(inputs)
        if report.inputs != inputs:
            raise InputError(
                f"{self.root} holds a loop over other problems; name a new --root, and pass "
                f"--models {self._serving} to keep what it learnt"
            )
        for path in (self.root / "library", self.root / "proofs.txt"):
            if path.exists() and not report.owns_library:
                raise InputError(
                    f"the loop would overwrite {path}; move it, or name another --root"
                )
        report.owns_library = True
        report.write(saved)
        for task in TASKS:
            if self.start and not versions(self._serving / task):
                push(str(self.start.path(task)), str(self._serving / task))
        if not is_library(self.root / "library"):
            create_library(self.theorems.library(report.proofs), self.root / "library")
        return report

    def _new_proofs(self, old: Proofs) -> dict[str, list[str]]:
        log.info("Proving training theorems")
        unproved = [name for name in self._names("train") if name not in old]
        new = self._trials.proofs(PROVER, unproved, self._models, self._library)
        log.info("  %d of %d proved", len(new), len(unproved))
        if not old and not new:
            raise InputError("no problem was proved, so there is nothing to learn from")
        return {name: list(premises) for name, premises in new.items()}

    def _turn(self, report: Report) -> Turn:
        new = report.pending or {}
        self._store(proofs := {**report.proofs, **new})
        # These only measure the networks' accuracy. Nothing is trained on them.
        valid = self._trials.proofs(PROVER, self._names("valid"), self.start, self._library)
        lessons = Lessons(
            self.theorems, self.root, self.configs, self.start, self._library, self.seconds
        )
        verdicts = lessons.teach({**proofs, **valid}, [turn.verdicts for turn in report.turns])
        return Turn(verdicts, new, self._counts("valid"))

    def _store(self, proofs: Proofs) -> None:
        write_proofs(proofs, self.root / "proofs.txt")
        with locked(self.root / "library"):
            save_contents(self.theorems.library(proofs), self.root / "library")

    def _counts(self, split: Split) -> Counts:
        log.info("Measuring on %s: the prover, the untrained one and a peer", split)
        trials, names = self._trials, self._names(split)
        systems = ((PROVER, self._models), (PROVER, self.start), (trials.peer, None))
        found = (trials.proofs(label, names, models, self._library) for label, models in systems)
        prover, untrained, peer = map(len, found)
        return Counts(len(names), self.seconds, prover, untrained, peer, trials.peer)

    def _names(self, split: Split) -> list[str]:
        held_out = min(held_out_sample(self.sample) or HELD_OUT, HELD_OUT)
        return self.theorems.names(split, self.sample if split == "train" else held_out)

    @property
    def _serving(self) -> Path:
        return self.root / "serving"

    @property
    def _models(self) -> ModelLocation | None:
        served = any(versions(self._serving / task) for task in TASKS)
        return ModelLocation(self._serving) if served else None

    @property
    def _library(self) -> Path | None:
        """A folder's problem must follow from its own axioms."""
        return self.root / "library" if self.theorems.ordered else None

    @cached_property
    def _trials(self) -> Trials:
        return Trials(self.theorems, self.root / "bench", self.seconds, self.jobs)
