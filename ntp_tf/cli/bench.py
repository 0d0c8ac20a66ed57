"""`ntp bench`: our modes and E's side by side."""

import sys
from pathlib import Path
from typing import Any

import click

from ntp_tf.cli.options import EXISTING_FOLDER, jobs_option, model_options
from ntp_tf.errors import InputError
from ntp_tf.inference.models import ModelLocation

QUICK_SECONDS = 180


@click.command(epilog="Example: ntp bench bushy --corpus data/MPTP2078 --time 1 --out bench")
@click.argument("suite", type=click.Choice(["bushy", "chainy", "mizar40", "hard", "tptp"]))
@click.option(
    "--corpus",
    required=True,
    type=click.Path(exists=True, path_type=Path),
    help="The suite's archive or folder; for tptp, any folder of problems.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="For the rows and the report. A rerun resumes from it.",
)
@click.option(
    "--split",
    type=click.Choice(["valid", "test", "train", "all"]),
    default="valid",
    show_default=True,
)
@click.option("--sample", type=click.IntRange(min=1), help="Only the N names of smallest hash.")
@click.option("--quick", is_flag=True, help="A sample that takes about three minutes.")
@click.option("--time", "seconds", type=click.FloatRange(0, min_open=True), help="CPU seconds.")
@click.option(
    "--system",
    "-s",
    "labels",
    multiple=True,
    help="E-auto, E-schedule, knn, a mode or cold, then any of ,time=S ,sample=N ,networks=false "
    ",library=false ,models=DIR ,selector=NAME. Default: the baselines and auto.",
)
@click.option(
    "--library",
    type=EXISTING_FOLDER,
    help="Default, where the suite needs one: built from the corpus, in OUT/library.",
)
@jobs_option
@model_options
def command(
    suite: str,
    corpus: Path,
    out: Path,
    split: Any,
    sample: int | None,
    quick: bool,
    seconds: float | None,
    labels: tuple[str, ...],
    library: Path | None,
    jobs: int,
    models: ModelLocation,
) -> None:
    """Run provers on SUITE with the same CPU budget. Exits 1 on a wrong answer or a bad proof."""
    import platform

    from ntp_tf.bench import report
    from ntp_tf.bench.run import run_benchmark
    from ntp_tf.bench.suites import SUITES, library_of
    from ntp_tf.bench.summary import summarise
    from ntp_tf.bench.systems import KNN, PLAIN_E, System
    from ntp_tf.prover import eprover

    chosen = SUITES[suite]
    seconds = seconds or chosen.seconds
    labels = tuple(dict.fromkeys(labels)) or (*PLAIN_E, *[KNN] * chosen.needs_library, "auto")
    if quick:  # about two searches in three run to their limit
        sample = max(1, int(1.5 * QUICK_SECONDS * jobs / seconds / len(labels)))
    names = chosen.names(
        chosen.open(corpus), None if split == "all" else split, sample or chosen.sample
    )
    if not names:
        raise InputError(f"the {split} split of {corpus} is empty")
    if chosen.needs_library and not library:
        library = library_of(corpus, out / "library")
    systems = [System.of(label, seconds, models, library) for label in labels]
    rows = run_benchmark(chosen, corpus, names, systems, out, jobs)
    setting = {"suite": suite, "split": split, "CPU seconds": f"{seconds:g}", "jobs": str(jobs)}
    summary = summarise(
        rows, setting | {"prover": eprover.version(), "machine": platform.machine()}
    )
    report.write_report(summary, rows, out)
    click.echo(report.as_text(summary))
    sys.exit(1 if summary.disputed or any(score.faults for score in summary.scores) else 0)
