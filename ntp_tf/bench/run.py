"""Running every system on every problem, resumably."""

import hashlib
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import msgspec
from msgspec import Struct
from tqdm import tqdm

from ntp_tf.bench.suites import Suite
from ntp_tf.bench.systems import Case, System, stated_status
from ntp_tf.corpora.problems import Corpus
from ntp_tf.errors import InputError
from ntp_tf.files import writing
from ntp_tf.logic.checker import check_proof
from ntp_tf.logic.problem import ProblemReader
from ntp_tf.logic.szs import Status
from ntp_tf.prover import eprover
from ntp_tf.prover.result import Result
from ntp_tf.prover.settings import Mode
from ntp_tf.prover.workers import in_order

ROWS_FORMAT = 1
ROWS = "rows.jsonl"


class Row(Struct, frozen=True):
    """One system on one problem."""

    format: int
    key: str  # of everything that the outcome depends on, so that a rerun knows what is stale
    system: str
    problem: str
    status: Status
    cpu_s: float
    limit_s: float
    scored: int = 0
    processed: int = 0
    method: str = ""
    premises: tuple[str, ...] = ()
    fault: str = ""  # a rejected proof, or a verdict against the problem's stated status

    @property
    def solved(self) -> bool:
        return self.status.proved and self.cpu_s <= self.limit_s and not self.fault


def run_benchmark(
    suite: Suite,
    source: Path,
    names: Sequence[str],
    systems: Sequence[System],
    out: Path,
    jobs: int,
) -> list[Row]:
    """Rows already in `out` are reused. Systems take turns on each problem, to share any drift."""
    keys = [_key(suite, system) for system in systems]
    wanted = [
        (key, name)
        for i, name in enumerate(names)
        for key, system in zip(keys, systems, strict=True)
        if i < (system.spec.sample or len(names))
    ]
    rows = {(row.key, row.problem): row for row in _stored(out / ROWS)}
    pending: dict[str, list[str]] = {}
    for key, name in wanted:
        if (key, name) not in rows:
            pending.setdefault(name, []).append(key)
    work = _Runner(suite, source, dict(zip(keys, systems, strict=True)))
    out.mkdir(parents=True, exist_ok=True)
    finished = len(names) - len(pending)
    results = in_order(work, pending.items(), jobs)
    for done in tqdm(results, total=len(names), initial=finished, unit="problem", disable=None):
        with writing(out / ROWS), (out / ROWS).open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(done))
        rows.update(((row.key, row.problem), row) for row in done)
    return [rows[pair] for pair in wanted]


def _stored(path: Path) -> list[Row]:
    data = path.read_bytes() if path.exists() else b""
    whole = data[: data.rfind(b"\n") + 1]
    try:
        rows = msgspec.json.Decoder(Row).decode_lines(whole)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} does not hold benchmark rows: {error}") from None
    if whole != data:  # a run was killed in mid-line
        os.truncate(path, len(whole))
    return rows


def _key(suite: Suite, system: System) -> str:
    digest = hashlib.sha256(repr((suite, system.label, system.seconds, eprover.version())).encode())
    if system.library:
        digest.update(_folder_digest(system.library, "contents.*"))
    if not system.is_baseline:
        digest.update(_folder_digest(Path(__file__).parents[1] / "prover", "*.py"))
        networks = ("clauses", "premises") if system.spec.name != Mode.E or system.library else ()
        digest.update(repr([system.models.open(name).info for name in networks]).encode())
    return digest.hexdigest()[:16]


def _folder_digest(folder: Path, pattern: str) -> bytes:
    return hashlib.sha256(b"".join(p.read_bytes() for p in sorted(folder.glob(pattern)))).digest()


@dataclass(frozen=True)
class _Runner:
    suite: Suite
    source: Path
    systems: dict[str, System]
    reader: ProblemReader = field(default_factory=ProblemReader)

    @cached_property
    def corpus(self) -> Corpus:
        return self.suite.open(self.source)

    def __call__(self, item: tuple[str, list[str]]) -> list[Row]:
        name, keys = item
        with tempfile.TemporaryDirectory() as folder:
            case = self._case(name, Path(folder))
            return [self._row(key, case) for key in keys]

    def _case(self, name: str, folder: Path) -> Case:
        problem = self.corpus.problem(name, self.suite.variant)

        @cache
        def plain_file() -> Path:
            return self.corpus.problem(name, self.suite.plain_variant).write(
                folder / "E", self.reader
            )

        @cache
        def reading_seconds() -> float:
            shared = self.suite.needs_library or problem.read(self.reader).included
            return eprover.EProver().reading_seconds(plain_file()) if shared else 0.0

        return Case(
            problem,
            self.reader,
            lambda: problem.write(folder, self.reader),
            plain_file,
            reading_seconds,
        )

    def _row(self, key: str, case: Case) -> Row:
        system, name = self.systems[key], case.problem.name
        try:
            result, limit = system.run(case)
        except InputError as error:  # typed problems, for one: no system gets them
            result, limit = (
                Result(name, name, Status.INPUT_ERROR, message=str(error)),
                system.seconds,
            )
        measured = (round(result.cpu_s, 4), round(limit, 4), result.scored, result.processed)
        found = (result.method, result.premises, self._fault(system, case, result))
        return Row(ROWS_FORMAT, key, system.label, name, result.status, *measured, *found)

    def _fault(self, system: System, case: Case, result: Result) -> str:
        if not result.status.decided:
            return ""
        stated = (
            stated_status(case.problem.text(self.reader)) if self.suite.corpus == "tptp" else None
        )
        if stated and stated.decided and stated.proved != result.status.proved:
            return f"answered {result.status}, but the problem is {stated}"
        if result.status.proved and not system.is_baseline:  # E's own proofs are taken on trust
            problem = case.problem.read(self.reader)
            report = check_proof(problem, result.steps, system.guide.facts_for(problem))
            return "; ".join(report.failures)
        return ""
