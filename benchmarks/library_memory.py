"""CPU time and peak memory with a library, and with one that is ten times as large.

    python benchmarks/library_memory.py LIBRARY

The larger one repeats the facts and proofs of LIBRARY, which must be untyped, each time under new
names and with new symbols. Each goal restates a fact, so ranking is most of its cost.
"""

import contextlib
import re
import tempfile
from functools import partial
from pathlib import Path

import click
from processes import cost_of

from ntp_tf.library.library import Library
from ntp_tf.library.store import open_library

GOALS = 20
_WORD = re.compile(r"(?<![\w$])[a-z]\w*")


def write_inputs(library: Library, copies: int) -> None:
    entries, proofs = library.entries, dict[int, list[str]]()
    for theorem, premise, _ in library.uses.tolist():
        proofs.setdefault(int(theorem), []).append(entries[int(premise)].name)
    Path("goals").mkdir()
    with Path("facts.ax").open("w") as facts, Path("proofs.txt").open("w") as known:
        for copy in range(copies):
            renamed = partial(_WORD.sub, rf"\g<0>_{copy}")
            for entry in entries:
                print(f"fof({renamed(entry.name)}, axiom, {renamed(entry.formula)}).", file=facts)
            for row, premises in proofs.items():
                print(renamed(f"{entries[row].name}: {' '.join(premises)}"), file=known)
    for row in sorted(proofs)[-GOALS:]:
        goal = f"fof(goal, conjecture, {renamed(entries[row].formula)}).\n"
        Path("goals", f"{row}.p").write_text(goal)


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--copies", multiple=True, type=int, default=(1, 10))
def main(folder: Path, copies: tuple[int, ...]) -> None:
    library = open_library(folder)
    click.echo(f"| facts | building, CPU s | MB | proving {GOALS} goals, CPU s | MB |")
    click.echo("|--:|--:|--:|--:|--:|")
    for count in copies:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            write_inputs(library, count)
            sources = ("facts.ax", "--proofs", "proofs.txt", "--order", "facts.ax")
            costs = [
                cost_of("library", "build", *sources, "--out", "library"),
                cost_of("prove", "goals", "--library", "library", "--time", "60"),
            ]
        cells = (f"{cost.cpu:,.1f} | {cost.peak_mb:,.0f}" for cost in costs)
        click.echo(f"| {count * len(library.entries):,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
