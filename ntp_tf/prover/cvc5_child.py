"""A script: prints the instances with which cvc5 refutes the SMT-LIB text on standard input.

Usage: cvc5_child.py PACKAGES SECONDS MEGABYTES. It is a process so that it can be stopped at any
moment, and imports nothing of ours because it starts many times for each problem.
"""

import os
import resource
import signal
import sys
from typing import Any

REPEAT = 4  # times the search's seconds, for its repetition: recording a proof slows it down


def _refuting(script: str, seconds: float) -> Any:
    """The solver, if it finds a contradiction. The timer's signal ends this process."""
    import cvc5

    signal.setitimer(signal.ITIMER_PROF, seconds)
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "clauses")
    while not (command := parser.nextCommand()).isNull():
        if complaint := command.invoke(solver, parser.getSymbolManager()):
            sys.exit(complaint)
    return solver if solver.checkSat().isUnsat() else None


def main(packages: str, seconds: str, megabytes: str) -> None:
    sys.path.append(packages)
    limits = {int(megabytes) << 20, *resource.getrlimit(resource.RLIMIT_AS)}
    resource.setrlimit(resource.RLIMIT_AS, (min(limits - {resource.RLIM_INFINITY}),) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    script = sys.stdin.read()
    # Most searches fail, so only one that succeeded is repeated to learn which instances it needs.
    if first := _refuting(script, float(seconds)):
        recording = "(set-option :produce-proofs true)(set-option :dag-thresh 0)"
        solver = _refuting(recording + script, REPEAT * float(seconds)) or first
        sys.stdout.buffer.write(b"refuted\n" + solver.getInstantiations())
        sys.stdout.flush()
    os._exit(0)  # without freeing the solver's terms one by one


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (MemoryError, RuntimeError):  # cvc5 raises the second when it runs out of memory
        os._exit(0)
