"""A stock E, 2.6 or 3.x: with `strategies`, all that knows its flags and its output."""

import math
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from ntp_tf import process
from ntp_tf.errors import SetupError
from ntp_tf.logic.cursor import TptpError
from ntp_tf.logic.reader import parse_formula
from ntp_tf.logic.syntax import Formula
from ntp_tf.prover import e_sorts
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.clause_text import VARIABLE, Symbol
from ntp_tf.prover.strategies import AUTO, ROUND, STRATEGIES

DEFAULT_MEMORY_MB = 4096

# Debian's E aborts when the SAT solver that its auto mode may call finds a refutation. The last
# flag spares E 3 that; E 2.6 lets its auto mode override it, and is run again without.
_WITH_PROOF = ("--tstp-format", "--proof-object", "--satcheck-proc-interval=2000000000")
# E's auto mode filters the axioms of a large problem, and E 3 has no name for doing without.
_KEEP_EVERY_AXIOM = "--sine=Threshold(100000000)"
# E takes cubic time to read a precedence. Beyond so many symbols, each round has E's own.
_LONGEST_PRECEDENCE = 256
_SAT_ABORT = "picosat: compiled without trace support"

# Comments start with `#` in E 2.6 and with `%` in recent versions.
_STATUS = re.compile(r"^[#%]+ SZS status (\w+)", re.MULTILINE)
_PROCESSED_COUNT = re.compile(r"^[#%]+ \.+remaining for further processing\s*: (\d+)", re.MULTILINE)
_SATURATED_CLAUSE = re.compile(r"^cnf\(i_\w+, \w+, \((.*)\)\)\.$", re.MULTILINE)
_STEP = re.compile(r"^(?:cnf|fof)\((\w+), .*", re.MULTILINE)
# Within a formula, only variables follow a comma and a blank.
_STEP_PARTS = re.compile(r"\w+\(\w+, \w+, (.*?), (?![A-Z])(.*)\)\.")
_GIVEN = re.compile(r"file\('[^']*', i(\d+)\)")
_RULE = re.compile(r"inference\((\w+)")
_PARENT = re.compile(r"(?:^|[\[ ])(\w+)(?=[,\]]|$)")
_STEP_CLAUSE = re.compile(r"^cnf\((\w+), \w+, \((\S*)\), ", re.MULTILINE)
_POSITION = re.compile(r"<stdin>:(\d+):\(Column \d+\):")
_REFUSAL = re.compile(rf"{_POSITION.pattern}|[Tt]ype error|--enable-ho")
_PROOF = re.compile(r"^[#%]+ SZS output start.*\n((?:[a-z].*\n)+)", re.MULTILINE)
_ANSWER = re.compile(r"^[#%]+ SZS answers Tuple \[(.*)\|_\]$", re.MULTILINE)
_TUPLE = re.compile(r"\[([^\]]+)\]")
_SYMBOL = re.compile(r"\b[a-z]\w*")
# E names the symbols that it invents like this, so no input may.
INVENTED = re.compile(r"e(?:sk|pred)\d")


class EFailedError(SetupError):
    """E crashed or refused its input."""


class ERefusedError(EFailedError):
    """E found a syntax or type error."""

    def __init__(self, errors: str) -> None:
        found = _POSITION.search(errors)
        self.line = int(found[1]) if found else 0  # of its input, if it says
        said = " ".join(_POSITION.sub("", errors).replace("eprover:", "").split())
        super().__init__(f"eprover refused its input: {said[:300]}")


class DerivationError(Exception):
    """E refuted its input, but no proof can be made of what it printed."""


class Verdict(Enum):
    REFUTED = auto()
    SATURATED = auto()  # by a complete calculus, with nothing dropped
    GAVE_UP = auto()
    STOPPED = auto()  # at the limit on time or clauses
    OUT_OF_MEMORY = auto()


_VERDICTS = {
    **dict.fromkeys(("Theorem", "Unsatisfiable", "ContradictoryAxioms"), Verdict.REFUTED),
    **dict.fromkeys(("Satisfiable", "CounterSatisfiable"), Verdict.SATURATED),
    "ResourceOut": Verdict.STOPPED,
}


@dataclass(frozen=True)
class Job:
    """One run's input. Clauses are text, in the names of a `Signature`."""

    goals: Sequence[str]  # from the negated conjecture
    clauses: Sequence[str]
    strategy: str
    # Greatest first. Makes the job a round: E keeps this ordering, and takes its input first.
    precedence: Sequence[str] | None = None
    keep_state: bool = False  # print the processed and unprocessed clauses at the end
    given_limit: float = math.inf  # stop after so many given clauses, redundant ones included
    kept_limit: float = math.inf  # stop once so many processed clauses are kept
    typed: Sequence[Symbol] = ()  # all the symbols, if there are sorts
    sorts: int = 1

    def given(self, index: int) -> str:
        return (
            self.goals[index] if index < len(self.goals) else self.clauses[index - len(self.goals)]
        )


class Inference(NamedTuple):
    """One use of a rule, on the clause so far and on `parents`."""

    rule: str
    parents: tuple[str, ...]


@dataclass(frozen=True)
class Step:
    """A line of E's derivation: it takes the step `start` through some inferences.

    A leaf and a definition have no start, and a copy has no inferences.
    """

    formula: Formula
    given: int | None = None  # which of the job's clauses, for a leaf
    start: str | None = None
    inferences: tuple[Inference, ...] = ()


@dataclass(frozen=True)
class Run:
    job: Job
    verdict: Verdict
    output: str = field(repr=False)

    @property
    def processed_count(self) -> int:
        """The given clauses that were not redundant."""
        found = _PROCESSED_COUNT.search(self.output[-8000:])
        return int(found[1]) if found else 0

    @cached_property
    def state(self) -> tuple[list[str], list[str]]:
        """The processed and the unprocessed clauses, if the job kept them."""
        before, _, after = self.output.partition("Unprocessed positive unit clauses:")
        return _SATURATED_CLAUSE.findall(before), _SATURATED_CLAUSE.findall(after)

    @cached_property
    def step_clauses(self) -> dict[str, str]:
        """The text of each clause in the derivation, by its step's name."""
        return dict(_STEP_CLAUSE.findall(self._derivation))

    @property
    def used(self) -> list[str]:
        """Those of the job's clauses that the derivation starts from."""
        return [self.job.given(int(index)) for index in _GIVEN.findall(self._derivation)]

    @cached_property
    def _derivation(self) -> str:
        return self.output.rpartition("SZS output end")[0]

    @cached_property
    def _lines(self) -> dict[str, str]:
        return {match[1]: match[0] for match in _STEP.finditer(self._derivation)}

    @cached_property
    def step(self) -> Callable[[str], Step]:
        """Parses on demand: a round that is run again prints thousands, and few are needed."""
        return cache(partial(_read_step, self._lines))


def _read_step(lines: Mapping[str, str], name: str) -> Step:
    parts = _STEP_PARTS.fullmatch(lines.get(name, ""))
    if not parts:
        raise DerivationError(f"E printed no step {name}")
    text, source = parts.groups()
    try:
        formula = parse_formula(text)
    except TptpError as error:
        raise DerivationError(f"E printed a broken step {name}") from error
    if given := _GIVEN.match(source):
        return Step(formula, int(given[1]))
    if source.startswith("file("):
        raise DerivationError(f"E's step {name} is from no clause that it was given")
    # The source is searched and not parsed: it nests two levels for each rewrite.
    # All the rules come first, outermost first, and then the parents, each rule's up to `])`.
    rules = _RULE.findall(source)[::-1]
    first, *others = (_PARENT.findall(cited) for cited in source.split("])"))
    if not first:
        return Step(formula)
    inferences = map(Inference, rules, map(tuple, (first[1:], *others)))
    return Step(formula, None, first[0], tuple(inferences))


def is_ground(clause: str) -> bool:
    return not VARIABLE.search(clause)


def symbols_in(clauses: Sequence[str]) -> set[str]:
    return set(_SYMBOL.findall("\n".join(clauses)))


def _input(job: Job) -> str:
    roles = ["negated_conjecture"] * len(job.goals) + ["axiom"] * len(job.clauses)
    rows = enumerate(zip(roles, (*job.goals, *job.clauses), strict=True))
    if job.sorts == 1:
        return "".join(f"cnf(i{i},{role},({clause})).\n" for i, (role, clause) in rows)
    lines = (f"tcf(i{i},{role},{e_sorts.quantified(clause)}).\n" for i, (role, clause) in rows)
    return e_sorts.declarations(job.sorts, job.typed) + "".join(lines)


def _precedence(names: Sequence[str], job: Job) -> list[str]:
    present = symbols_in([*job.goals, *job.clauses])
    ordered = [name for name in names if name in present]  # E rejects any other
    return [f"--precedence={'>'.join(ordered)}"] if 1 < len(ordered) <= _LONGEST_PRECEDENCE else []


def executable() -> str:
    found = shutil.which("eprover")
    if not found:
        raise SetupError("eprover is not on PATH; on Debian or Ubuntu: apt-get install eprover")
    return found


def higher_order_executable() -> str | None:
    return shutil.which("eprover-ho") or (executable() if version().endswith("-ho") else None)


@cache
def version() -> str:
    return " ".join(process.run([executable(), "--version"], "", math.inf).output.split()[:2])


@dataclass(frozen=True)
class EProver:
    memory_mb: int = DEFAULT_MEMORY_MB

    def run(self, job: Job, budget: Budget, *, derive_all: bool = False) -> Run:
        """With `derive_all`, E prints the derivation of every clause that it ends with."""
        flags = [*_WITH_PROOF, *STRATEGIES[job.strategy]]
        if job.precedence is not None:
            flags += [*ROUND, *_precedence(job.precedence, job)]
        declarations = len(job.typed) + job.sorts - 1 if job.sorts > 1 else 0  # each is a clause
        limits = {
            "processed-clauses": job.given_limit + declarations,
            "processed-set": job.kept_limit,
        }
        flags += [f"--{name}-limit={int(n)}" for name, n in limits.items() if n < math.inf]
        if job.keep_state:
            flags.append("--print-saturated=eigEIG")
        if derive_all:
            flags.append("--force-deriv=2")
        if not job.goals and not job.clauses:  # E would give up
            return Run(job, Verdict.SATURATED, "")
        text = _input(job)
        verdict, output = self._execute(flags, text, budget)
        if verdict is Verdict.GAVE_UP and job.strategy == AUTO:  # its filter left too few clauses
            verdict, output = self._execute([*flags, _KEEP_EVERY_AXIOM], text, budget)
        return Run(job, verdict, e_sorts.as_untyped(output) if job.sorts > 1 else output)

    def run_plain(self, problem: Path | str, mode: str, budget: Budget) -> Verdict:
        """E as its users run it, on a file or text: `mode` is auto, satauto or auto-schedule."""
        flags = [f"--{mode}", "--free-numbers"]
        if mode == "satauto" and not version().startswith("E 2."):  # E 3 dropped the option
            flags[:1] = ["--auto", _KEEP_EVERY_AXIOM]
        if mode == "auto-schedule":  # it divides this limit, so rounding up would cut its end off
            # Of one second, every strategy would get nothing.
            flags.append(f"--cpu-limit={max(2, round(budget.seconds))}")
        if isinstance(problem, Path):
            return self._execute([*flags, str(problem.resolve())], "", budget)[0]
        return self._execute(["--tstp-format", *flags], problem, budget)[0]

    def answers(self, job: Job, count: int, budget: Budget) -> list[list[str]]:
        """For clauses with `$answer` literals: each answer's tuples, without their brackets."""
        flags = ["--silent", "--tstp-format", f"--answers={count}", *STRATEGIES[job.strategy]]
        command = [executable(), f"--memory-limit={self.memory_mb}", *flags]
        done = process.run(command, _input(job), budget.seconds)
        budget.meter.outside += done.seconds
        return [_TUPLE.findall(line) for line in _ANSWER.findall(done.output)]

    def run_higher_order(self, statements: Sequence[str], budget: Budget) -> tuple[Verdict, str]:
        """E's auto mode on TPTP statements of one line each. Also returns any proof."""
        text, program = "\n".join(statements) + "\n", higher_order_executable()
        verdict, output = self._execute([*_WITH_PROOF, "--auto"], text, budget, program)
        found = _PROOF.search(output)
        if verdict is Verdict.REFUTED and not found:
            raise EFailedError("eprover claimed a proof but printed none")
        return verdict, found[1] if found else ""

    def reading_seconds(self, path: Path) -> float:
        """The CPU time that E takes to read a file before it does any work on it."""
        flags = ["--silent", "--free-numbers", "--prune", "--output-file=/dev/null"]
        return process.run([executable(), *flags, str(path.resolve())], "", math.inf).seconds

    def _execute(
        self, flags: list[str], text: str, budget: Budget, program: str | None = None
    ) -> tuple[Verdict, str]:
        seconds = budget.seconds
        if seconds <= 0:
            return Verdict.STOPPED, ""
        # E's own limit ends it while we are suspended. It is coarse and can strike early.
        backstop = math.ceil(min(seconds, 1e8) * 1.2 + 1)
        limits = [f"--cpu-limit={backstop}", f"--memory-limit={self.memory_mb}"]
        command = [program or executable(), "--silent", "--print-statistics", *limits, *flags]
        done = process.run(command, text, seconds)
        budget.meter.outside += done.seconds
        if done.exit_code is None:
            return Verdict.STOPPED, ""
        if "Resource limit exceeded (memory)" in done.output or "Out of Memory" in done.errors:
            return Verdict.OUT_OF_MEMORY, ""
        statuses = _STATUS.findall(done.output)
        if _SAT_ABORT in done.errors:  # it has refuted its input, but cannot say how
            if "--proof-object" not in flags:
                return Verdict.REFUTED, ""
            if "--auto" not in flags:
                return Verdict.GAVE_UP, ""
            others = [flag for flag in flags if flag != "--auto"]
            return self._execute([*others, *STRATEGIES["mizar"]], text, budget, program)
        if not statuses and done.exit_code > 0 and _REFUSAL.search(done.errors):
            raise ERefusedError(done.errors)
        if not statuses or done.exit_code < 0:
            cause = " ".join(done.errors.split())[-300:] or "no message"
            raise EFailedError(f"eprover failed with exit status {done.exit_code}: {cause}")
        # A schedule prints a status for each strategy that it tries.
        verdicts = [_VERDICTS.get(status, Verdict.GAVE_UP) for status in statuses]
        decided = [v for v in verdicts if v in (Verdict.REFUTED, Verdict.SATURATED)]
        return (decided or verdicts)[-1], done.output
