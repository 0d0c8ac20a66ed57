"""Running a pipeline on this machine."""

import functools
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock
import msgspec
from absl import logging as absl_logging
from tfx.orchestration.local.local_dag_runner import LocalDagRunner
from tfx.orchestration.metadata import Metadata
from tfx.orchestration.pipeline import Pipeline

from ntp_tf.errors import InputError
from ntp_tf.files import check_new_folder, staged
from ntp_tf.training import builder
from ntp_tf.training.config import Config
from ntp_tf.training.reading import SPLITS_READ, reading_shown
from ntp_tf.training.task import AnyTask
from ntp_tf.training.verdict import Verdict

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    pushed: str | None  # the version now served, if the model was blessed


def run(task: AnyTask, config: Config, root: Path) -> Outcome:
    """Run every step that is not cached. Blessed models land in `root`/serving."""
    root = root.resolve()
    pipeline = builder.create_pipeline(task, config, root)
    with exclusive(root):
        _run_locally(pipeline)
        with Metadata(builder.metadata_config(config, root)) as metadata:
            pushes = metadata.store.get_artifacts_by_type("PushedModel")
    ours = [push for push in pushes if push.uri.startswith(pipeline.pipeline_info.pipeline_root)]
    latest = max(ours, key=lambda push: push.id).custom_properties
    verdict = msgspec.json.decode(latest["verdict"].string_value, type=Verdict)
    return Outcome(verdict, latest["pushed_destination"].string_value or None)


def dump_arrays(task: AnyTask, config: Config, root: Path, folder: Path) -> None:
    """Run the steps up to Transform, and write `folder`/SPLIT.npz for `ntp pipeline fit`."""
    root = root.resolve()
    check_new_folder(folder)
    with exclusive(root), staged(folder) as staging:
        _run_locally(builder.create_arrays_pipeline(task, config, root, staging))


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Hold `folder` against other runs. The lock ends with the process, however that ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder / "lock", timeout=0):
            yield
    except filelock.Timeout:
        raise InputError(f"another pipeline is running in {folder}") from None


def _run_locally(pipeline: Pipeline) -> None:
    tfx_log, verbosity = absl_logging.get_absl_logger(), absl_logging.get_verbosity()
    absl_logging.set_verbosity(absl_logging.INFO)
    bars = ExitStack()
    report = functools.partial(_report_step, [step.id for step in pipeline.components], bars)
    tfx_log.addFilter(report)
    try:
        with bars:
            LocalDagRunner().run(pipeline)
    finally:
        tfx_log.removeFilter(report)
        absl_logging.set_verbosity(verbosity)


def _report_step(steps: list[str], bars: ExitStack, record: logging.LogRecord) -> bool:
    """TFX has no progress callback, so pick the steps out of its log and drop the chatter."""
    if record.msg == "Component %s is running.":
        step = record.getMessage().split()[1]
        bars.close()
        log.info("%s (%d of %d)", step, steps.index(step) + 1, len(steps))
        if step in SPLITS_READ:
            bars.enter_context(reading_shown(SPLITS_READ[step]))
    elif str(record.msg).startswith("A cached execution"):
        log.info("  unchanged")
    return record.levelno >= logging.WARNING
