"""Running a solver as a child process, for a limited CPU time.

A search starts dozens of children, most for a few milliseconds, so starting one must be cheap and
its limit exact. None may outlive us, even if we are killed outright.
"""

import ctypes
import fcntl
import functools
import os
import select
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

_LIBC = ctypes.CDLL(None, use_errno=True)
_MFD_CLOEXEC = 1


@dataclass(frozen=True)
class Finished:
    output: str
    errors: str
    exit_code: int | None  # None if it was stopped at its limit
    seconds: float  # CPU time, its own children's included


def run(command: Sequence[str], text: str, seconds: float) -> Finished:
    """Run `command` on the standard input `text`. However this ends, the child is gone."""
    with (
        in_memory() as sink,
        _pipe() as (stdin, feed),
        _pipe() as (drain, stderr),
        _pipe() as (lifeline, _),
    ):
        started: list[int] = []
        errors = None
        try:
            spawn(command, (stdin, sink, stderr, lifeline), started)
            # The child waits for its input until it is tied to us. If we die first, it gets none.
            _kill_when_cut(lifeline, started[0])
            stdin.close()
            stderr.close()
            errors = _attend(started[0], feed, text.encode(), drain, seconds)
        finally:
            for pid in started:
                if errors is None:
                    os.killpg(pid, signal.SIGKILL)
                status, usage = os.wait4(pid, 0)[1:]
        sink.seek(0)
        return Finished(
            sink.read().decode(errors="replace"),
            (errors or b"").decode(errors="replace"),
            None if errors is None else os.waitstatus_to_exitcode(status),
            usage.ru_utime + usage.ru_stime,
        )


def spawn(command: Sequence[str], files: Sequence[BinaryIO], started: list[int]) -> None:
    """Start `command` in a group of its own, with `files` as its descriptors from 0 on.

    Its number is added to `started`. If it were returned, a signal's handler could raise before the
    caller had noted it, and nobody would wait for the child.
    """
    start = functools.partial(
        os.posix_spawnp,
        file_actions=[(os.POSIX_SPAWN_DUP2, one.fileno(), n) for n, one in enumerate(files)],
        setpgroup=0,
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # which Python ignores
    )
    # No bytecode runs between the start and the note of it, so no handler can.
    started.extend(map(start, [command[0]], [list(command)], [os.environb]))


def in_memory() -> BinaryIO:
    """A file that needs no pumping, as a pipe would, nor room on a disk, and is never left."""
    descriptor = _LIBC.memfd_create(b"ntp", _MFD_CLOEXEC)  # conda-forge's `os` module lacks it
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return os.fdopen(descriptor, "w+b")


def open_pipe(buffering: int = -1) -> tuple[BinaryIO, BinaryIO]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb", buffering), os.fdopen(writing, "wb", buffering)


@contextmanager
def _pipe() -> Iterator[tuple[BinaryIO, BinaryIO]]:
    reader, writer = open_pipe(buffering=0)
    with reader, writer:
        yield reader, writer


def _kill_when_cut(lifeline: BinaryIO, group: int) -> None:
    """Have the kernel kill the process group when our end of the pipe closes, as at our death.

    `prctl`'s parent-death signal would miss grandchildren, and setting it takes a full `fork`,
    which is slow once TensorFlow is loaded.
    """
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -group)
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _attend(pid: int, feed: BinaryIO, data: bytes, drain: BinaryIO, seconds: float) -> bytes | None:
    """Feed it `data`. Returns its standard error, or None after `seconds` of CPU time."""
    cpu_clock = (~pid << 3) | 2  # Linux's clock_getcpuclockid, which Python does not wrap
    unsent, errors = memoryview(data), b""
    os.set_blocking(feed.fileno(), False)
    poll = select.poll()
    poll.register(feed, select.POLLOUT)
    poll.register(drain, select.POLLIN)
    # A single thread cannot use CPU time faster than the wall clock runs.
    while (left := seconds - time.clock_gettime(cpu_clock)) > 0:
        for descriptor, _ in poll.poll(1000 * min(left, 60)):
            if descriptor == drain.fileno():
                if not (chunk := os.read(descriptor, 1 << 16)):
                    return errors
                errors += chunk
                continue
            try:
                unsent = unsent[os.write(descriptor, unsent) :]
            except BrokenPipeError:  # it has stopped reading, and its exit status will say why
                unsent = unsent[:0]
            if not unsent:
                poll.unregister(descriptor)
                feed.close()
    return None
