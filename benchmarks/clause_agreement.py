"""How well a second proof of the same theorem predicts the labels of clause records.

    python benchmarks/clause_agreement.py work/agreement/mizar work/agreement/prefix

Both folders hold every processed clause of the same problems, from different strategies. The
guess is that the first proof uses a clause if the second does. The shipped model is beside it.
"""

from collections.abc import Hashable
from pathlib import Path

import click
import numpy as np
from clause_records import Rows, logits, processed, recalls

from ntp_tf.inference.models import SHIPPED
from ntp_tf.jobs.clause_examples import clause_shape

ABSENT = -1


def keys(rows: Rows) -> list[Hashable]:
    shapes = (clause_shape(clause.decode()) for clause in rows["clause"])
    return list(zip(rows["problem"], shapes, strict=True))


@click.command(help=__doc__)
@click.argument("first", type=Path)
@click.argument("second", type=Path)
@click.option("--split", default="valid", help="Measure on this split.")
def main(first: Path, second: Path, split: str) -> None:
    rows, others = processed([first], split), processed([second], split)
    label_of = dict(zip(keys(others), others["label"], strict=True))
    other = np.array([label_of.get(key, ABSENT) for key in keys(rows)])
    proved = set(others["problem"])
    guesses = {"second proof": other > 0, "shipped model": logits(SHIPPED, rows) > 0}
    for name, chosen in (
        ("theorems that both proved", np.array([each in proved for each in rows["problem"]])),
        ("clauses that both processed", other != ABSENT),
    ):
        theorems = len(set(rows["problem"][chosen]))
        click.echo(f"{name}: {chosen.sum()} clauses of {theorems} theorems")
        for guesser, guess in guesses.items():
            click.echo(f"  {guesser}: {recalls(guess[chosen], rows['label'][chosen])}")


if __name__ == "__main__":
    main()
