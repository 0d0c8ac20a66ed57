"""Lists of known proofs: `theorem:premise premise ...` a line, as in the Mizar corpora."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ntp_tf.errors import InputError
from ntp_tf.files import read_text
from ntp_tf.logic.szs import Status
from ntp_tf.logic.tokens import quote, unquote

_QUOTED = r"'(?:\\.|[^'\\])*'"
_NAME = re.compile(rf"{_QUOTED}|[^\s:,']+")
_LINE = re.compile(rf"(?:{_NAME.pattern})\s*:(?:[\s,]|{_QUOTED}|[^\s:,'])*")


class _Outcome(msgspec.Struct):
    """The part of a line of `ntp prove --json` that names a proof."""

    problem: str
    status: Status
    premises: list[str] = []


def read_proofs(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield each theorem with its premises. Lines of `ntp prove --json` are read too."""
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if line.startswith("{"):
            try:
                outcome = msgspec.json.decode(line, type=_Outcome)
            except msgspec.DecodeError as error:
                raise InputError(f"{path}:{number}: {error}") from None
            if outcome.status is Status.THEOREM:
                yield problem_name(Path(outcome.problem)), outcome.premises
        elif line and line[0] not in "#%":
            if not _LINE.fullmatch(line):
                raise InputError(f"{path}:{number}: expected `theorem: premise premise ...`")
            theorem, *premises = map(spelled, _NAME.findall(line))
            yield theorem, premises


def problem_name(path: Path) -> str:
    """What a list of proofs calls a problem: its file's stem, without MPTP's article prefix."""
    return spelled(path.stem.split("__")[-1])


def spelled(name: str) -> str:
    """A formula's name as the reader spells it."""
    return name if name.isdecimal() else quote(unquote(name))
