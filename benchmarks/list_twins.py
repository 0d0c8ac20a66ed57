"""Rebuild ntp_tf/corpora/twins.tsv: each corpus's training twins of the other's held-out theorems.

python benchmarks/list_twins.py MPTP2078 MIZAR40
"""

from pathlib import Path

import click

from ntp_tf.corpora.mizar40 import Mizar40
from ntp_tf.corpora.mptp2078 import Mptp2078
from ntp_tf.corpora.twins import CROSS_CORPUS_TWINS, twins_across


@click.command(help=__doc__)
@click.argument("mptp2078", type=click.Path(exists=True, path_type=Path))
@click.argument("mizar40", type=click.Path(exists=True, path_type=Path))
def main(mptp2078: Path, mizar40: Path) -> None:
    corpora = (Mptp2078(mptp2078), Mizar40(mizar40))
    lines = ["# Format 1. Written by benchmarks/list_twins.py."]
    for corpus, other in (corpora, corpora[::-1]):
        twins = twins_across(corpus.theorem_formulas(), other.theorem_formulas())
        lines += [f"{corpus.name}\t{name}" for name in sorted(twins)]
        click.echo(f"{corpus.name}: {len(twins)} twins of {other.name}'s held-out theorems")
    CROSS_CORPUS_TWINS.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
