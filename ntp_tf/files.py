"""Reading the text that users write, and writing results so that a crash leaves no half."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ntp_tf.errors import InputError, WriteError

MAX_FILE_BYTES = 1 << 30


def decode(data: bytes, origin: str) -> str:
    """Decode UTF-8, with or without a byte order mark."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{origin}:{line}: not UTF-8 text; save it as UTF-8") from None


def read_bytes(stream: BinaryIO, origin: str) -> bytes:
    """All of a file or a pipe, unless it is beyond the limit."""
    start = stream.tell() if stream.seekable() else None
    if start is not None and stream.seek(0, os.SEEK_END) - stream.seek(start) > MAX_FILE_BYTES:
        raise _too_large(origin)
    data = bytearray()
    while block := stream.read(1 << 20):
        data += block
        if len(data) > MAX_FILE_BYTES:
            raise _too_large(origin)
    return bytes(data)


def _too_large(origin: str) -> InputError:
    return InputError(f"{origin} is larger than the limit of {MAX_FILE_BYTES >> 20:,} MiB")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode(read_bytes(file, str(path)), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path to create, as a file or a folder, that becomes `target` only on success.

    An existing file is replaced. An existing folder must be empty.
    """
    with writing(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".staging-", dir=target.parent))
        try:
            yield staging / target.name
            (staging / target.name).replace(target)
        finally:
            shutil.rmtree(staging)


@contextmanager
def writing(target: Path | str) -> Iterator[None]:
    """Name `target` if the disk fails, which the system's own message does not."""
    try:
        yield
    except (WriteError, BrokenPipeError):  # named already, or the reader has seen enough
        raise
    except OSError as error:
        raise WriteError(f"cannot write {target}: {error.strerror or error}") from None
