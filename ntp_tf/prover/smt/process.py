"""Our end of `child.py`: one is kept running for each solver and each thread that searches."""

import atexit
import contextlib
import importlib.util
import marshal
import math
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ntp_tf.errors import SetupError
from ntp_tf.process import in_memory, open_pipe, spawn
from ntp_tf.prover.budget import Budget

type Solver = Literal["cvc5", "z3"]

CHILD = Path(__file__).with_name("child.py")
# Under a limit on processed clauses: the option that limits work, and its units for one clause.
_WORK: dict[Solver, tuple[str, int]] = {"cvc5": ("rlimit-per", 100), "z3": ("rlimit", 100)}


class _Child:
    """It starts at the first request, so that whoever asks can always stop it."""

    def __init__(self, solver: Solver) -> None:
        spec = importlib.util.find_spec(solver)
        if not spec or not spec.origin:
            raise SetupError(f"the {solver} package is missing; reinstall ntp-tf")
        # It starts sooner for skipping Python's own search for packages.
        packages = str(Path(spec.origin).parents[1])
        self._command = [sys.executable, "-I", "-S", str(CHILD), solver, packages]
        self._started: list[int] = []
        stdin, self._requests = open_pipe()
        self._replies, stdout = open_pipe()
        self._files = stdin, stdout, in_memory()

    def ask(self, request: tuple[Any, ...]) -> Any:
        if not self._started:
            spawn(self._command, self._files, self._started)
            for pipe in self._files[:2]:
                pipe.close()
        marshal.dump(request, self._requests)
        self._requests.flush()
        return marshal.load(self._replies)

    def stop(self) -> str | None:
        """Closing the pipes ends it and its search. Returns its errors, or None if killed."""
        stdin, stdout, errors = self._files
        for pipe in (stdin, stdout, self._replies, self._requests):
            with contextlib.suppress(BrokenPipeError):
                pipe.close()
        statuses = [os.waitpid(pid, 0)[1] for pid in self._started]
        with errors:
            errors.seek(0)
            said = errors.read().decode(errors="replace")
        return None if any(map(os.WIFSIGNALED, statuses)) else said


_idle: dict[Solver, list[_Child]] = {solver: [] for solver in _WORK}


@dataclass(frozen=True)
class Reply:
    # Those of a refutation: a clause's variables, and their terms in SMT-LIB with spaces between.
    instances: list[tuple[list[str], str]] | None = None
    core: list[int] | None = None  # the numbers of the assertions that a refutation needs
    satisfiable: bool = False
    model: tuple[list[int], dict[str, list[int]]] | None = None  # see `with_cvc5._model`
    complaint: str = ""


def solve(
    script: str,
    wanted: Literal["instances", "core"],
    share: Budget,
    budget: Budget,
    megabytes: int,
    solver: Solver = "cvc5",
) -> Reply:
    """Search within `share`. Finding what a refutation needs may take more of `budget`."""
    if share.seconds <= 0:
        return Reply()
    if share.clauses < math.inf:
        option, units = _WORK[solver]
        script = f"(set-option :{option} {max(1, int(share.clauses * units))}){script}"
        share.meter.processed += math.ceil(share.clauses)
    request = megabytes, script, wanted, min(share.seconds, 1e8), budget.seconds
    child = _take(solver)
    try:
        found, spent = child.ask(request)
    except (EOFError, BrokenPipeError):
        if (cause := child.stop()) is None:  # as for lack of memory, which only costs this attempt
            return Reply()
        raise _failed(solver, cause) from None
    except BaseException:
        child.stop()
        raise
    _idle[solver].append(child)
    budget.meter.outside += spent
    reply = Reply(**found)
    if reply.complaint:
        raise _failed(solver, reply.complaint)
    return reply


def preload(megabytes: int) -> None:
    """Start both solvers now, at the cost of no problem's time."""
    for solver in _idle:
        budget = Budget(60)
        solve("(set-logic UF)", "instances", budget, budget, megabytes, solver)


def _take(solver: Solver) -> _Child:
    with contextlib.suppress(IndexError):
        return _idle[solver].pop()
    return _Child(solver)


def _failed(solver: Solver, message: str) -> SetupError:
    return SetupError(f"{solver} failed: {message.strip().rpartition('\n')[2][:300]}")


@atexit.register
def stop_idle() -> None:
    """Only then does the system count their CPU time as that of our children."""
    for children in _idle.values():
        while children:
            children.pop().stop()


for _children in _idle.values():
    os.register_at_fork(after_in_child=_children.clear)
