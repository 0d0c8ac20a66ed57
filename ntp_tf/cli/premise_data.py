"""`ntp data build premises`: (conjecture, premise, needed) records."""

from pathlib import Path

import click

from ntp_tf.cli.options import EXISTING_FILE, BeamCommand


@click.command(
    cls=BeamCommand, epilog="Example: ntp data build premises --source data/mptp2078 --out records"
)
@click.option(
    "--source",
    "sources",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    required=True,
    help="A Mizar corpus, a library, or a folder of TPTP files. Repeat it for several.",
)
@click.option("--out", required=True, metavar="DIR", help="A new folder for the records.")
@click.option("--proofs", type=EXISTING_FILE, multiple=True, help="More, of the first source.")
@click.option("--goals", type=click.IntRange(1), help="Only this many training goals a source.")
@click.option("--valid-goals", type=click.IntRange(1), help="Likewise for valid and for test.")
@click.option("--shortlist", type=click.IntRange(1), default=768, help="Premises for each goal.")
def premises(
    sources: tuple[Path, ...],
    out: str,
    proofs: tuple[Path, ...],
    beam_args: tuple[str, ...],
    **sampling: int,
) -> None:
    """Label the facts that retrieval ranks best for each proved goal by whether it needs them."""
    from ntp_tf.jobs.premise_examples import Sampling, write_premise_examples
    from ntp_tf.library.sources import Additions

    manifest = write_premise_examples(
        sources, out, Sampling(**sampling), Additions(proofs=proofs), beam_args
    )
    click.echo(", ".join(f"{count} {split}" for split, count in manifest.counts.items()))
