"""Export the weights that clause_accuracy.py kept, as OUT/PRESET/clauses/1.

    python benchmarks/clause_export.py work/weights/*.npz --out work/models

This skips the pipeline's gate on purpose: Table 2 also needs the networks that it would reject.
"""

from pathlib import Path

import click
from clause_records import FEATURES

from ntp_tf.files import staged
from ntp_tf.jobs.records import encode_example
from ntp_tf.training.clause_task import TASK
from ntp_tf.training.config import load
from ntp_tf.training.export import export
from ntp_tf.training.fit import build
from ntp_tf.training.stored import Weights

SAMPLE = {"conjecture": "(~p(sk1))", "clause": "p(X1)|f(X1)!=X1"}


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=Path)
@click.option("--out", required=True, type=Path)
@click.option("--set", "changes", multiple=True, help="Override the config.")
def main(files: tuple[Path, ...], out: Path, changes: tuple[str, ...]) -> None:
    spec = {name: FEATURES[name] for name in SAMPLE}
    for file in files:
        config = load(None, [f"network.preset={file.stem}", *changes], with_task=False)
        weights = Weights.read(file)
        words = weights.vocabularies
        network, encoder = build(config, words, weights), TASK.encoder(None, words, config.preset)
        with staged(out / file.stem / "clauses" / "1") as path:
            export(config, network, encoder, words, spec, [encode_example(SAMPLE)], str(path))


if __name__ == "__main__":
    main()
