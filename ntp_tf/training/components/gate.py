"""The steps that decide whether a model is fit to serve."""

import logging
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import msgspec
import tensorflow as tf
from tfx import v1 as tfx
from tfx.dsl.component.experimental.annotations import InputArtifact, OutputArtifact, Parameter
from tfx.types.standard_artifacts import Examples, InfraBlessing, Model, ModelBlessing
from tfx.utils import io_utils, path_utils

from ntp_tf.inference.models import ModelLocation
from ntp_tf.training import probe, registry
from ntp_tf.training.config import Config, convert, from_json
from ntp_tf.training.export import IDENTITY

log = logging.getLogger(__name__)


class Verdict(msgspec.Struct, frozen=True):
    blessed: bool
    reason: str
    candidate: str  # where the SavedModel is, blessed or not
    proved: int | None = None
    rival_proved: int | None = None


@tfx.dsl.components.component
def load_check(
    model: InputArtifact[Model], digest: Parameter[str], blessing: OutputArtifact[InfraBlessing]
) -> None:
    """Load and query the export in a fresh process, as InfraValidator does in a container."""
    command = [sys.executable, "-m", probe.__name__, path_utils.serving_model_path(model.uri)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode < 0:  # killed, which says nothing about the model and must not be cached
        result.check_returncode()
    blessing.set_int_custom_property("blessed", int(result.returncode == 0))
    tf.io.write_file(f"{blessing.uri}/probe.log", result.stderr)


@tfx.dsl.components.component
def prover_gate(
    model: InputArtifact[Model],
    examples: InputArtifact[Examples],
    evaluated: InputArtifact[ModelBlessing],
    loaded: InputArtifact[InfraBlessing],
    blessing: OutputArtifact[ModelBlessing],
    config: Parameter[str],
    digest: Parameter[str],
    incumbent: InputArtifact[Model] = None,
) -> None:
    """Bless a model that proves at least as many validation problems as the incumbent."""
    candidate = path_utils.serving_model_path(model.uri)
    if not loaded.get_int_custom_property("blessed"):
        verdict = Verdict(False, f"the export does not load: see {loaded.uri}/probe.log", candidate)
    elif not evaluated.get_int_custom_property("blessed"):
        verdict = Verdict(False, "accuracy is outside the limits in [evaluate]", candidate)
    else:
        rival = path_utils.serving_model_path(incumbent.uri) if incumbent else None
        verdict = compare(from_json(config), candidate, rival, f"{examples.uri}/Split-valid/*")
    encoded = msgspec.json.encode(verdict).decode()
    tf.io.write_file(f"{blessing.uri}/verdict.json", encoded)
    blessing.set_string_custom_property("verdict", encoded)
    # Pusher and TFX's resolver of the last blessed model read these two.
    blessing.set_int_custom_property("blessed", int(verdict.blessed))
    blessing.set_int_custom_property("current_model_id", model.id)


def compare(config: Config, candidate: str, rival: str | None, valid: str) -> Verdict:
    if not rival and config.evaluate.incumbent:
        rival = str(ModelLocation(config.evaluate.incumbent).path(config.task))
    if rival and same_model(candidate, rival):
        return Verdict(True, "it is the incumbent", candidate)
    other = "the incumbent" if rival else registry.task(config.task).baseline
    log.info("  first the candidate, then %s", other)
    proved, rival_proved = _proved(config, candidate, valid), _proved(config, rival, valid)
    if not proved and not rival_proved:
        reason = "neither it nor its rival proves a validation problem; check [gate]"
        return Verdict(False, reason, candidate, 0, 0)
    reason = f"it proves {proved} validation problems, and {other} {rival_proved}"
    return Verdict(proved >= rival_proved, reason, candidate, proved, rival_proved)


def same_model(first: str, second: str) -> bool:
    """Whether two exports have the same weights, vocabularies, search settings and code."""
    paths = [f"{model}/{IDENTITY}" for model in (first, second)]
    if not all(map(tf.io.gfile.exists, paths)):
        return False
    return bool(tf.io.read_file(paths[0]) == tf.io.read_file(paths[1]))


@contextmanager
def as_models(model: str, task: str) -> Iterator[ModelLocation]:
    """A temporary models folder that holds one export, which may be remote."""
    with tempfile.TemporaryDirectory() as folder:
        io_utils.copy_dir(model, str(Path(folder, task, "1")))
        yield ModelLocation(Path(folder))


def _proved(config: Config, model: str | None, valid: str) -> int:
    task = registry.task(config.task)
    gate = convert(config.gate, task.gate_type, "gate")
    with as_models(model, config.task) if model else nullcontext() as models:
        return task.prove(models, gate, config.search, valid)
