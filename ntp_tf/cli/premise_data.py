"""`ntp data build premises` and `definitions`: what the premise selectors learn from."""

from pathlib import Path
from typing import Any

import click

from ntp_tf.cli.options import EXISTING_FILE, BeamCommand, model_options
from ntp_tf.errors import InputError
from ntp_tf.files import check_output
from ntp_tf.inference.models import ModelLocation

sources_option = click.option(
    "--source",
    "sources",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    required=True,
    help="A Mizar corpus, a library, or a folder of TPTP files. Repeat it for several.",
)


@click.command(
    cls=BeamCommand, epilog="Example: ntp data build premises --source data/mptp2078 --out records"
)
@sources_option
@click.option("--out", required=True, metavar="DIR", help="A new folder for the records.")
@click.option("--proofs", type=EXISTING_FILE, multiple=True, help="More, of the first source.")
@click.option("--goals", type=click.IntRange(1), help="Only this many training goals a source.")
@click.option("--valid-goals", type=click.IntRange(1), help="Likewise for valid and for test.")
@click.option("--shortlist", type=click.IntRange(1), default=768, help="Premises for each goal.")
@click.option("--texts-only", is_flag=True, help="For DeepMath's selectors, which need no graph.")
def premises(
    sources: tuple[Path, ...],
    out: str,
    proofs: tuple[Path, ...],
    beam_args: tuple[str, ...],
    **sampling: Any,
) -> None:
    """Label the facts that retrieval ranks best for each proved goal by whether it needs them."""
    from ntp_tf.library.sources import Additions
    from ntp_tf.tasks.premises.examples import Sampling, write_premise_examples

    manifest = write_premise_examples(
        sources, out, Sampling(**sampling), Additions(proofs=proofs), beam_args
    )
    click.echo(", ".join(f"{count} {split}" for split, count in manifest.counts.items()))


@click.command(
    epilog="Example: ntp data build definitions pipelines/premises_deepmath2.toml "
    "--source data/mizar40 --models work/deepmath1/serving --out data/definitions.npz"
)
@click.argument("config", type=EXISTING_FILE)
@sources_option
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@model_options
def definitions(config: Path, sources: tuple[Path, ...], out: Path, models: ModelLocation) -> None:
    """Write the weights from which CONFIG trains DeepMath's stage 2.

    Each symbol is embedded as its definition is by stage 1, the premise model in --models.
    """
    stage_1 = models.open("premises")  # first, since it loads TensorFlow quietly
    from ntp_tf.library.sources import open_source
    from ntp_tf.tasks.configs import load
    from ntp_tf.tasks.premises.definitions import defined_weights
    from ntp_tf.training.stored import WEIGHTS

    check_output(out, WEIGHTS)
    settings = load(config, with_task=False)
    if settings.task != "premises":
        raise InputError(f"{config} is for the task {settings.task}, not premises")
    defined_weights(settings, stage_1, [open_source(each)[0] for each in sources]).write(out)
    click.echo(out)
