"""How exported clause models classify every processed clause of some records.

    python benchmarks/clause_recall.py work/models/* -r work/whole/mptp2078 -r work/whole/mizar40

The last line is for their ensemble, which adds up the logits.
"""

from pathlib import Path

import click
import numpy as np
from clause_records import logits, processed, recalls


@click.command(help=__doc__)
@click.argument("models", nargs=-1, required=True, type=Path)
@click.option("--records", "-r", multiple=True, required=True, type=Path)
@click.option("--split", default="test", help="Measure on this split.")
@click.option("--no-axioms", is_flag=True, help="Keep them from a graph network.")
def main(models: tuple[Path, ...], records: tuple[Path, ...], split: str, no_axioms: bool) -> None:
    rows = processed(records, split)
    if no_axioms:
        rows["axioms"][:] = b""
    labels = rows["label"]
    click.echo(f"{labels.sum()} used and {(1 - labels).sum()} unused processed clauses")
    total = np.zeros(len(labels))
    for folder in models:
        scores = logits(folder, rows)
        total += scores
        click.echo(f"{folder.name}: {recalls(scores > 0, labels)}")
    click.echo(f"ensemble: {recalls(total > 0, labels)}")


if __name__ == "__main__":
    main()
