"""What a loop has done. It is saved after each turn, and is also the state to resume from."""

from pathlib import Path

import msgspec
from msgspec import Struct

from ntp_tf.errors import InputError
from ntp_tf.files import staged
from ntp_tf.training.verdict import Verdict

LOOP_FORMAT = 2


class Counts(Struct, frozen=True):
    """The problems of one split that are proved, all with the same library."""

    problems: int
    seconds: float
    prover: int
    untrained: int  # with the models that the loop started from
    peer: int
    peer_name: str


class Turn(Struct, frozen=True):
    verdicts: dict[str, Verdict]  # by task
    proofs: dict[str, list[str]] = {}  # the new ones, of training theorems
    valid: Counts | None = None


class Report(Struct):
    inputs: str  # a digest of the problems, which must not change between turns
    turns: list[Turn] = []
    pending: dict[str, list[str]] | None = None  # the proofs of a turn that is not finished
    test: Counts | None = None  # after the last turn
    owns_library: bool = False  # the root's `library` and `proofs.txt` are this loop's
    format: int = LOOP_FORMAT

    @classmethod
    def read(cls, path: Path) -> "Report":
        data = path.read_bytes()
        try:
            found = msgspec.json.decode(data, type=_Versioned).format
            if found == LOOP_FORMAT:
                return msgspec.json.decode(data, type=cls)
            if found != 1:
                raise InputError(f"{path} has format {found}; upgrade ntp-tf")
            old = msgspec.json.decode(data, type=_FirstReport)
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is not a loop's report ({error})") from None
        # Its counts are of clause guidance alone, and have no place in today's report.
        path.with_stem(f"{path.stem}-1").write_bytes(data)
        return cls(old.inputs.split()[0], [Turn({"clauses": each}) for each in old.turns])

    def write(self, path: Path) -> None:
        with staged(path) as staging:
            staging.write_bytes(msgspec.json.format(msgspec.json.encode(self)))

    @property
    def proofs(self) -> dict[str, list[str]]:
        return {name: used for turn in self.turns for name, used in turn.proofs.items()}

    def table(self) -> str:
        """In Markdown."""
        rows: list[tuple[str, ...]]
        rows = [("", "new proofs", "models kept", "problems", "prover", "untrained", "peer")]
        rows.append(("---",) * len(rows[0]))
        for number, turn in enumerate(self.turns, 1):
            kept = ", ".join(task for task, verdict in turn.verdicts.items() if verdict.blessed)
            learnt = (f"turn {number}", str(len(turn.proofs)), kept or "none")
            rows.append((*learnt, *_cells(turn.valid, "valid")))
        rows.append(("at the end", "", "", *_cells(self.test, "test")))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


class _Versioned(Struct):
    format: int


class _FirstReport(Struct):
    inputs: str
    turns: list[Verdict]


def _cells(counts: Counts | None, split: str) -> tuple[str, str, str, str]:
    if counts is None:
        return ("",) * 4
    problems = f"{counts.problems} {split}, {counts.seconds:g} s each"
    return problems, str(counts.prover), str(counts.untrained), f"{counts.peer}, {counts.peer_name}"
