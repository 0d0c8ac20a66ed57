"""Keeping what native libraries print off the terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

STDOUT, STDERR = 1, 2


@contextmanager
def diverted(file: IO[Any], *descriptors: int) -> Iterator[None]:
    """Send to `file` all that is written to `descriptors`, by C++ and child processes too."""
    saved = {descriptor: os.dup(descriptor) for descriptor in descriptors}
    _point({descriptor: file.fileno() for descriptor in descriptors})
    try:
        yield
    finally:
        _point(saved)
        for original in saved.values():
            os.close(original)


def _point(targets: dict[int, int]) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    for descriptor, target in targets.items():
        os.dup2(target, descriptor)
