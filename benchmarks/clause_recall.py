"""How exported clause models classify every processed clause of some test records.

    python benchmarks/clause_recall.py work/models/* -r work/whole/mptp2078 -r work/whole/mizar40

The mean of the two recalls is the accuracy on a 50-50 split, without the noise of drawing one.
"""

from pathlib import Path

import click
import numpy as np

from ntp_tf.inference.guide import clause_scores
from ntp_tf.inference.models import ModelLocation
from ntp_tf.inference.runtime import tf
from ntp_tf.jobs.records import whole_files

BATCH = 2048
SPEC = {
    **{name: tf.io.FixedLenFeature([], tf.string) for name in ("conjecture", "clause")},
    **{name: tf.io.FixedLenFeature([], tf.int64) for name in ("label", "processed")},
}


@click.command(help=__doc__)
@click.argument("models", nargs=-1, type=Path)
@click.option("--records", "-r", multiple=True, required=True, type=Path)
@click.option("--split", default="test", help="Measure on this split.")
def main(models: tuple[Path, ...], records: tuple[Path, ...], split: str) -> None:
    files = [str(file) for folder in records for file in whole_files(folder, split)]
    rows = tf.io.parse_example(list(tf.data.TFRecordDataset(files, "GZIP")), SPEC)
    rows = {name: column[rows["processed"] > 0].numpy() for name, column in rows.items()}
    used = rows["label"] > 0
    click.echo(f"{used.sum()} used and {(~used).sum()} unused processed clauses")
    # A call embeds each of its conjectures once.
    batches = np.array_split(np.argsort(rows["conjecture"]), 1 + len(used) // BATCH)
    for folder in models:
        model, scores = ModelLocation(folder).open("clauses"), np.zeros(len(used))
        for batch in batches:
            scores[batch] = clause_scores(model, rows["conjecture"][batch], rows["clause"][batch])
        kept, dropped = (scores[used] > 0).mean(), (scores[~used] <= 0).mean()
        mean = (kept + dropped) / 2
        click.echo(f"{folder.name}: used {kept:.1%}, unused {dropped:.1%}, mean {mean:.1%}")


if __name__ == "__main__":
    main()
