"""`ntp data build wordnet`: axiom lists and (goal, proof) records."""

import click

from ntp_tf.cli.options import BeamCommand


@click.command(
    cls=BeamCommand,
    epilog="Example: ntp data build wordnet --setting paper --out work/wordnet-paper",
)
@click.option(
    "--setting",
    type=click.Choice(["paper", "unseen", "nouns"]),
    default="paper",
    show_default=True,
    help="One list of 8,003 axioms, such a list for each split, or all of WordNet's nouns.",
)
@click.option(
    "--constants",
    type=click.Choice(["senses", "words"]),
    default="senses",
    show_default=True,
    help="Bare words give false theorems. They are for comparing with Yuan's paper.",
)
@click.option("--out", required=True, metavar="DIR", help="A new folder for the records.")
@click.option("--goals", type=click.IntRange(1), help="Goals a list. Default: 2313; nouns 14000.")
@click.option(
    "--steps", type=click.IntRange(2), help="Proof length. Default: 2; for nouns, up to 8."
)
@click.option("--facts", type=click.IntRange(1), help="Facts a list, but for nouns. Default: 8000.")
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed, another draw.")
def wordnet(
    setting: str, out: str, beam_args: tuple[str, ...], **changes: int | str | None
) -> None:
    """Write axiom lists and (goal, proof) TFRecords from WordNet."""
    from ntp_tf.jobs.sink import read_manifest
    from ntp_tf.tasks.wordnet.examples import write_examples
    from ntp_tf.tasks.wordnet.goals import Setting

    write_examples(Setting.named(setting, **changes), out, beam_args)
    counts = ", ".join(f"{n} {split}" for split, n in read_manifest(out).counts.items())
    click.echo(counts)
