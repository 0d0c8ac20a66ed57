"""`ntp data sweep`: run the prover over a corpus with a Beam job."""

from pathlib import Path
from typing import Any

import click

from ntp_tf.cli.options import BeamCommand, model_options, search_options
from ntp_tf.corpora.splits import SPLITS, Split
from ntp_tf.errors import InputError
from ntp_tf.inference.models import ModelLocation
from ntp_tf.prover.settings import Mode


@click.command(cls=BeamCommand, epilog="Example: ntp data sweep examples --time 1 --out swept")
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, metavar="DIR", help="A new folder, local or remote.")
@click.option("--split", type=click.Choice(SPLITS), help="Default: all three.")
@click.option("--sample", type=click.IntRange(min=1), help="Only this many of each split.")
@click.option("--variant", help="For Mizar: bushy, chainy or goal; needed, mixed, chainy or goal.")
@search_options
@click.option(
    "--clauses",
    type=click.IntRange(min=1),
    help="Also stop at this many processed clauses, which does not depend on timing.",
)
@click.option("--with-proofs", is_flag=True, help="Put each proof in its line.")
@click.option("--cache", help="Keep the searches in this folder, so that a stopped job resumes.")
@model_options
def sweep(
    corpus: Path,
    split: Split | None,
    sample: int | None,
    variant: str | None,
    mode: str,
    library: Path | None,
    models: ModelLocation,
    **job: Any,
) -> None:
    """Try every problem of CORPUS: a Mizar archive or folder, or any TPTP problems.

    OUT/results.jsonl gets a line for each, as `ntp prove --json` prints it.
    """
    from ntp_tf.corpora.corpus import open_corpus
    from ntp_tf.inference.guide import ModelGuide
    from ntp_tf.jobs.proof_sweep import write_sweep

    opened = open_corpus(corpus)
    if split or sample:
        names = [n for each in ([split] if split else SPLITS) for n in opened.names(each, sample)]
    else:
        names = opened.problem_names()
    if not names:
        raise InputError(f"{corpus} has no problem in the {split} split")
    problems = [opened.problem(name, variant) for name in names]
    manifest = write_sweep(problems, guide=ModelGuide(models, library), mode=Mode(mode), **job)
    click.echo(", ".join(f"{count} {status}" for status, count in manifest.counts.items()))
