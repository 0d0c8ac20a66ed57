"""`ntp bench`: our modes and other provers side by side."""

import sys
from pathlib import Path
from typing import Any

import click

from ntp_tf.cli.options import EXISTING_FOLDER, jobs_option, model_options
from ntp_tf.inference.models import ModelLocation

QUICK_SECONDS = 180


@click.command(epilog="Example: ntp bench bushy --corpus data/MPTP2078 --time 1 --out bench")
@click.argument("suite", type=click.Choice(["bushy", "chainy", "mizar40", "hard", "hol4", "tptp"]))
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
    help="A mode, cold, or a peer: E-auto, E-schedule, vampire, cvc5, knn or hammer. Then any of "
    ",time=S ,sample=N ,networks=false ,steering=false ,library=false ,models=DIR "
    ",selector=NAME. "
    "Default: the peers and auto.",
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
    from ntp_tf.bench.benchmark import Benchmark, default_labels
    from ntp_tf.bench.report import as_text
    from ntp_tf.bench.suites import SUITES

    seconds = seconds or SUITES[suite].seconds
    labels = tuple(dict.fromkeys(labels)) or default_labels(SUITES[suite])
    if quick:  # about two searches in three run to their limit
        sample = max(1, int(1.5 * QUICK_SECONDS * jobs / seconds / len(labels)))
    benchmark = Benchmark(suite, corpus, None if split == "all" else split, sample, seconds, out)
    summary = benchmark.run(labels, models, library, jobs)
    click.echo(as_text(summary))
    sys.exit(1 if summary.disputed or any(score.faults for score in summary.scores) else 0)
