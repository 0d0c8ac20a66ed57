"""Rebuild the list of twins between the two Mizar corpora.

python benchmarks/list_twins.py MPTP2078 MIZAR40

ntp_tf/corpora/twins.tsv gets each corpus's training twins of the other's held-out theorems. A model
may have been trained on any twin that is new to the list, so train the shipped ones again.
"""

from pathlib import Path

import click

from ntp_tf.corpora.mizar40 import Mizar40
from ntp_tf.corpora.mptp2078 import Mptp2078
from ntp_tf.corpora.splits import split_of
from ntp_tf.corpora.twins import CROSS_CORPUS_TWINS
from ntp_tf.corpora.versions import same_theorems

HEADER = "# Format 1. Written by benchmarks/list_twins.py."


@click.command(help=__doc__)
@click.argument("mptp2078", type=click.Path(exists=True, path_type=Path))
@click.argument("mizar40", type=click.Path(exists=True, path_type=Path))
def main(mptp2078: Path, mizar40: Path) -> None:
    old, new = Mptp2078(mptp2078), Mizar40(mizar40)
    pairs = list(same_theorems(old.theorem_formulas(), new.theorem_formulas()))
    twins = {
        f"{corpus.name}\t{twin}"
        for corpus, matches in ((old, pairs), (new, [pair[::-1] for pair in pairs]))
        for twin, theorem in matches
        if split_of(twin) == "train" and split_of(theorem) != "train"
    }
    CROSS_CORPUS_TWINS.write_text("\n".join([HEADER, *sorted(twins)]) + "\n", encoding="utf-8")
    click.echo(f"{CROSS_CORPUS_TWINS}: {len(twins)} rows")


if __name__ == "__main__":
    main()
