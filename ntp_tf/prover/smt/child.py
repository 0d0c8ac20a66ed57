"""A script that loads a solver once, and forks a copy of itself for each search.

A search is a process so that it can be stopped at any moment, and a fork so that it starts in a
millisecond or two. Requests and replies are `marshal`led tuples on the standard streams; see
`process.py`. It ends when its input does, as at our death. Of our code it imports only the
solver's module beside it.

Usage: child.py cvc5|z3 PACKAGES
"""

import contextlib
import importlib
import io
import marshal
import os
import resource
import select
import signal
import sys
import time
from types import ModuleType
from typing import Any

_WARM_UP = "(set-logic UF)(declare-sort U 0)(declare-fun p (U) Bool)(assert (forall ((X U)) (p X)))"


def _search(solver: ModuleType, sink: int, megabytes: int, *request: Any) -> None:
    """In the fork. It leaves without freeing the solver's terms one by one."""
    try:
        limits = {megabytes << 20, *resource.getrlimit(resource.RLIMIT_AS)}
        resource.setrlimit(resource.RLIMIT_AS, (min(limits - {resource.RLIM_INFINITY}),) * 2)
        for found in solver.findings(*request):
            os.write(sink, marshal.dumps(found))
    except ValueError as complaint:
        os.write(sink, marshal.dumps({"complaint": str(complaint)}))
    finally:  # both raise errors of their own, when they run out of memory
        os._exit(0)


def _attend(solver: ModuleType, request: tuple[Any, ...]) -> tuple[dict[str, Any], float]:
    """The search's last whole finding, and its CPU seconds."""
    source, sink = os.pipe()
    if not (pid := os.fork()):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # for C++'s last words
        _search(solver, sink, *request)
    os.close(sink)
    found = {}
    with os.fdopen(source, "rb", 0) as pipe, io.BytesIO() as written:
        while sys.stdin not in select.select([pipe, sys.stdin], [], [])[0]:
            if not written.write(pipe.read(1 << 16)):
                break
        os.kill(pid, signal.SIGKILL)
        written.seek(0)
        with contextlib.suppress(EOFError):
            while True:
                found = marshal.load(written)
    usage = os.wait4(pid, 0)[2]
    return found, usage.ru_utime + usage.ru_stime


def main(name: str, packages: str) -> None:
    sys.path += [packages, os.path.dirname(__file__)]  # noqa: PTH120
    solver = importlib.import_module(f"with_{name}")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    solver.warm_up(_WARM_UP)  # so that what it sets up on first use is inherited
    signal.setitimer(signal.ITIMER_PROF, 0)
    counted = 0.0
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        found, seconds = _attend(solver, marshal.load(sys.stdin.buffer))
        before, counted = counted, time.process_time()
        marshal.dump((found, seconds + counted - before), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)
