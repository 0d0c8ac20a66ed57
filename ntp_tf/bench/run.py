"""Running every system on every problem, resumably."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ntp_tf.bench.rows import ROWS, ROWS_FORMAT, Row, append_rows
from ntp_tf.bench.suites import Suite
from ntp_tf.bench.systems import Case, System
from ntp_tf.corpora.problems import Corpus, CorpusProblem, digest_of
from ntp_tf.errors import InputError
from ntp_tf.files import scratch_folder
from ntp_tf.logic.output import check_output
from ntp_tf.logic.problem import ProblemReader
from ntp_tf.logic.szs import Status
from ntp_tf.progress import progress
from ntp_tf.prover.result import Result
from ntp_tf.prover.workers import in_order


@dataclass(frozen=True)
class _Pending:
    """The rows that one problem lacks."""

    problem: CorpusProblem
    whole: CorpusProblem
    keys: Mapping[str, str]  # of each row, by its system's key


def run_benchmark(
    suite: Suite,
    corpus: Corpus,
    names: Sequence[str],
    systems: Mapping[str, System],
    stored: Sequence[Row],
    out: Path,
    jobs: int,
) -> list[Row]:
    """`systems` are by key. They take turns on each problem, to share any drift in speed."""
    rows = {row.key: row for row in stored}
    reader, pending = ProblemReader(), []
    wanted: list[str] = []
    for place, name in enumerate(names):
        forms = [corpus.problem(name, form) for form in (suite.variant, suite.whole_variant)]
        texts = [form.digest(reader) for form in dict.fromkeys(forms)]
        keys = {
            key: digest_of(key, ascii(name), texts)[:16]
            for key, system in systems.items()
            if place < (system.options.sample or len(names))
        }
        wanted += keys.values()
        if lacking := {system: key for system, key in keys.items() if key not in rows}:
            pending.append(_Pending(forms[0], forms[1], lacking))
    results = in_order(_Runner(systems), pending, jobs)
    finished = len(names) - len(pending)
    for done in progress("", results, total=len(names), initial=finished):
        append_rows(out / ROWS, done)
        rows.update((row.key, row) for row in done)
    return [rows[key] for key in wanted]


@dataclass(frozen=True)
class _Runner:
    systems: Mapping[str, System]
    reader: ProblemReader = field(default_factory=ProblemReader)

    def __call__(self, pending: _Pending) -> list[Row]:
        with scratch_folder() as folder:
            case = Case(pending.problem, pending.whole, self.reader, folder)
            return [self._row(key, self.systems[each], case) for each, key in pending.keys.items()]

    def _row(self, key: str, system: System, case: Case) -> Row:
        name, limit = case.problem.name, system.seconds
        try:
            result, limit = system.run(case)
        except InputError as error:  # higher-order problems, for one: no system gets them
            result = Result(name, name, Status.INPUT_ERROR, message=str(error))
        measured = (round(result.cpu_s, 4), round(limit, 4), result.scored, result.processed)
        found = (result.method, result.premises, self._fault(system, case, result), result.message)
        return Row(ROWS_FORMAT, key, system.label, name, result.status, *measured, *found)

    def _fault(self, system: System, case: Case, result: Result) -> str:
        if not result.status.decided:
            return ""
        stated = _stated_status(case.problem.comments())
        if stated and stated.decided and stated.proved != result.status.proved:
            return f"answered {result.status}, but the problem is {stated}"
        if result.status.proved and not system.peer:  # a peer is taken at its word
            problem = system.problem(case).read(self.reader)
            facts, others = (
                system.guide.facts_for(problem),
                partial(system.guide.all_facts, problem),
            )
            return "; ".join(
                check_output(problem, result.proof or "", "proof", facts, others).failures
            )
        return ""


def _stated_status(text: str) -> Status | None:
    """The status in a TPTP library header, if the problem has one."""
    found = re.search(r"^% Status\s*:\s*(\w+)", text, re.MULTILINE)
    return Status(found[1]) if found and found[1] in list(Status) else None
