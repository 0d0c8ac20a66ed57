"""`ntp pipeline`: train, check and publish models."""

import gc
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ntp_tf.cli.tfx_environment import enter_tfx_environment
from ntp_tf.errors import NtpError, SetupError
from ntp_tf.inference.models import ModelLocation
from ntp_tf.inference.noise import STDERR, STDOUT, diverted

if TYPE_CHECKING:
    from ntp_tf.training.config import Config
    from ntp_tf.training.task import AnyTask

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
root_option = click.option(
    "--root", required=True, type=FOLDER, help="Where artifacts, lineage and models are kept."
)
set_option = click.option(
    "--set", "changes", multiple=True, metavar="TABLE.KEY=VALUE", help="Override the config."
)


def configured(function: Callable[..., Any]) -> Any:
    return click.argument("config", type=FILE)(set_option(function))


@click.group(epilog="Example: ntp pipeline run pipelines/clauses_smoke.toml --root work/smoke")
def command() -> None:
    """Train, check and publish models with TFX."""


@command.command(epilog="Example: ntp pipeline run pipelines/clauses_smoke.toml --root work/smoke")
@configured
@root_option
def run(config: Path, changes: tuple[str, ...], root: Path) -> None:
    """Run a pipeline. A blessed model lands in ROOT/serving/NAME/VERSION.

    Exits with 1 if the model is not blessed.
    """
    with _tfx(root):
        from ntp_tf.training.run import run

        outcome = run(*_task_and_config(config, changes), root)
    if not outcome.pushed:
        click.echo(f"Not blessed: {outcome.verdict.reason}.\nKept at {outcome.verdict.candidate}")
        sys.exit(1)
    click.echo(f"Blessed: {outcome.verdict.reason}.\nServing {outcome.pushed}")


@command.command(epilog="Example: ntp pipeline loop pipelines/sets --root work/sets --turns 2")
@click.argument("problems", type=click.Path(exists=True, path_type=Path))
@root_option
@click.option("--turns", default=3, show_default=True, type=click.IntRange(1))
@click.option(
    "--time",
    "seconds",
    default=1.0,
    show_default=True,
    type=click.FloatRange(0, min_open=True),
    help="CPU seconds for each search.",
)
@click.option("--sample", type=click.IntRange(1), help="Learn from only this many problems.")
@click.option("--models", type=FOLDER, help="Start from these. Default: the shipped ones.")
@click.option("--from-scratch", is_flag=True, help="Start from no model.")
@click.option(
    "--config", "configs", type=FILE, multiple=True, help="For the clause or the premise task."
)
@click.option("--jobs", default=1, type=click.IntRange(1), help="Problems to prove at once.")
@set_option
def loop(
    problems: Path,
    root: Path,
    turns: int,
    seconds: float,
    sample: int | None,
    models: Path | None,
    from_scratch: bool,
    configs: tuple[Path, ...],
    jobs: int,
    changes: tuple[str, ...],
) -> None:
    """Learn from your own problems: prove, retrain and measure, several times over.

    PROBLEMS is a folder of TPTP problems, or a Mizar or HOL4 corpus. Use the result with
    `ntp prove --models ROOT/serving`. --set changes the clause model's config, or the premise
    model's as in premises.train.steps=500.
    """
    if models and from_scratch:
        raise click.UsageError("give either --models or --from-scratch")
    with _tfx(root):
        from ntp_tf.loop.lessons import read_configs
        from ntp_tf.loop.theorems import Theorems
        from ntp_tf.loop.turns import Loop

        start = None if from_scratch else ModelLocation(models and models.resolve())
        theorems = Theorems(problems.resolve())
        # The schedules for libraries take only their settings from the clause model.
        needs_clauses = from_scratch or not theorems.ordered
        settings = read_configs(theorems.source, configs, changes, needs_clauses=needs_clauses)
        learning = Loop(theorems, root.resolve(), settings, start, seconds, sample, jobs)
        summary = learning.summary(learning.run(turns))
    click.echo(summary)


@command.command(epilog="Example: ntp pipeline arrays my.toml --root work/my --out work/arrays")
@configured
@root_option
@click.option("--out", required=True, type=FOLDER, help="A new folder for SPLIT.npz.")
def arrays(config: Path, changes: tuple[str, ...], root: Path, out: Path) -> None:
    """Run a pipeline up to Transform, and write token arrays for `fit`."""
    with _tfx(root):
        from ntp_tf.training.run import dump_arrays

        dump_arrays(*_task_and_config(config, changes), root, out)


@command.command(epilog="Example: KERAS_BACKEND=jax ntp pipeline fit my.toml arrays --out my.npz")
@configured
@click.argument("arrays", type=FOLDER)
@click.option("--out", required=True, type=FILE, help="The weights, for train.weights.")
def fit(config: Path, changes: tuple[str, ...], arrays: Path, out: Path) -> None:
    """Train on token arrays with Keras alone, on any backend."""
    with _progress(out.with_name(f"{out.name}.log")):
        from ntp_tf.tasks import registry
        from ntp_tf.tasks.configs import load
        from ntp_tf.training.fit import fit_saved

        loaded = load(config, changes, with_task=False)
        fit_saved(loaded.preset(registry.presets(loaded.task)), loaded.train, arrays, out)


@command.command("compile", epilog="Example: ntp pipeline compile my.toml --root /mnt --out p.json")
@configured
@root_option
@click.option("--out", required=True, type=FILE, help="The specification, as .json or .yaml.")
def compile_(config: Path, changes: tuple[str, ...], root: Path, out: Path) -> None:
    """Compile a pipeline for Kubeflow Pipelines or Vertex AI."""
    with _tfx(out.parent):
        from ntp_tf.training.kubeflow import compile_for_kubeflow

        compile_for_kubeflow(*_task_and_config(config, changes), root, out)


def _task_and_config(path: Path, changes: tuple[str, ...]) -> "tuple[AnyTask, Config]":
    from ntp_tf.tasks import registry
    from ntp_tf.tasks.configs import load

    config = load(path, changes)
    return registry.task(config.task), config


@contextmanager
def _tfx(root: Path) -> Iterator[None]:
    enter_tfx_environment()
    gc.set_threshold(100_000)  # TFX makes millions of objects that stay, and little garbage
    with _progress(root / "pipeline.log"):
        yield


@contextmanager
def _progress(log_file: Path) -> Iterator[None]:
    """Show our progress messages, and send all that the libraries print to `log_file`."""
    from ntp_tf.progress import shown_on

    log_file.parent.mkdir(parents=True, exist_ok=True)
    log = logging.getLogger("ntp_tf")
    with (
        log_file.open("a") as noise,
        os.fdopen(os.dup(STDERR), "w") as terminal,
        diverted(noise, STDOUT, STDERR),
        shown_on(terminal),
    ):
        handler = logging.StreamHandler(terminal)
        log.setLevel(logging.INFO)
        log.addHandler(handler)
        try:
            yield
        except NtpError:
            raise
        except Exception as error:
            logging.getLogger().exception("failed")
            cause = str(error).strip().partition("\n")[0]
            raise SetupError(f"{type(error).__name__}: {cause} (see {log_file})") from error
        finally:
            log.removeHandler(handler)
