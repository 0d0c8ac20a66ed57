"""`ntp pipeline`: train, check and publish models."""

import importlib.util
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ntp_tf.errors import NtpError, SetupError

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
        from ntp_tf.training.config import load
        from ntp_tf.training.run import run

        outcome = run(load(config, changes), root)
    if not outcome.pushed:
        click.echo(f"Not blessed: {outcome.verdict.reason}.\nKept at {outcome.verdict.candidate}")
        sys.exit(1)
    click.echo(f"Blessed: {outcome.verdict.reason}.\nServing {outcome.pushed}")


@command.command(epilog="Example: ntp pipeline arrays my.toml --root work/my --out work/arrays")
@configured
@root_option
@click.option("--out", required=True, type=FOLDER, help="A new folder for SPLIT.npz.")
def arrays(config: Path, changes: tuple[str, ...], root: Path, out: Path) -> None:
    """Run a pipeline up to Transform, and write token arrays for `fit`."""
    with _tfx(root):
        from ntp_tf.training.config import load
        from ntp_tf.training.run import dump_arrays

        dump_arrays(load(config, changes), root, out)


@command.command(epilog="Example: KERAS_BACKEND=jax ntp pipeline fit my.toml arrays --out my.npz")
@configured
@click.argument("arrays", type=FOLDER)
@click.option("--out", required=True, type=FILE, help="The weights, for train.weights.")
def fit(config: Path, changes: tuple[str, ...], arrays: Path, out: Path) -> None:
    """Train on token arrays with Keras alone, on any backend."""
    with _progress(out.with_name(f"{out.name}.log")):
        from ntp_tf.training.config import load
        from ntp_tf.training.fit import fit_saved

        fit_saved(load(config, changes, with_task=False), arrays, out)


@command.command("compile", epilog="Example: ntp pipeline compile my.toml --root /mnt --out p.json")
@configured
@root_option
@click.option("--out", required=True, type=FILE, help="The specification, as .json or .yaml.")
def compile_(config: Path, changes: tuple[str, ...], root: Path, out: Path) -> None:
    """Compile a pipeline for Kubeflow Pipelines or Vertex AI."""
    with _tfx(out.parent):
        from ntp_tf.training.config import load
        from ntp_tf.training.run import compile_for_kubeflow

        compile_for_kubeflow(load(config, changes), root, out)


@contextmanager
def _tfx(root: Path) -> Iterator[None]:
    if not importlib.util.find_spec("tfx"):
        raise SetupError("training needs TFX: run `make setup`, or install ntp-tf[tfx]")
    with _progress(root / "pipeline.log"):
        yield


@contextmanager
def _progress(log_file: Path) -> Iterator[None]:
    """Show our progress messages, and send all that the libraries print to `log_file`."""
    log_file.parent.mkdir(parents=True, exist_ok=True)
    saved = {stream: os.dup(stream) for stream in (1, 2)}
    with log_file.open("a") as noise, os.fdopen(os.dup(2), "w") as terminal:
        log, handler = logging.getLogger("ntp_tf"), logging.StreamHandler(terminal)
        log.setLevel(logging.INFO)
        log.addHandler(handler)
        for stream in saved:
            os.dup2(noise.fileno(), stream)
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
            sys.stdout.flush()
            for stream, original in saved.items():
                os.dup2(original, stream)
                os.close(original)
