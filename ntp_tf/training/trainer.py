"""The functions that TFX's Transform, Tuner and Trainer call, the same for every task."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import keras_tuner
import tensorflow as tf
import tensorflow_transform as tft
from tfx.components.trainer.fn_args_utils import FnArgs
from tfx.components.tuner.component import TunerFnResult

from ntp_tf.files import scratch_folder
from ntp_tf.training.config import Config
from ntp_tf.training.export import export, exported_weights, read_weights
from ntp_tf.training.fit import build, checkpoint_path, fit
from ntp_tf.training.parts import in_parts
from ntp_tf.training.preset import Arrays, Features
from ntp_tf.training.published import is_model
from ntp_tf.training.stored import Weights
from ntp_tf.training.task import AnyTask, read_step_settings

ENCODE_BATCH = 1024
WARM_UP_EXAMPLES = 16


class Tokeniser:
    """The vocabularies that Transform found, and the preset's encoder for them."""

    def __init__(
        self, task: AnyTask, config: Config, transform_graph: str, start: Weights | None = None
    ) -> None:
        transform, preset = tft.TFTransformOutput(transform_graph), config.preset(task.presets)
        self.feature_spec, self._part_key = transform.raw_feature_spec(), task.part_key
        self.vocabularies = task.vocabularies(transform, preset)
        if start and config.train.steps:
            self.vocabularies = preset.extended(start.vocabularies, self.vocabularies)
        elif start:  # trained elsewhere, and a new word would never be learnt
            self.vocabularies = start.vocabularies
        self.encoder = preset.encoder(self.vocabularies)

    def arrays(self, records: tf.data.Dataset) -> Arrays:
        parse = functools.partial(tf.io.parse_example, features=self.feature_spec)
        arrays: Arrays = self.encoder.arrays(map(parse, records.batch(ENCODE_BATCH)))
        return arrays

    @contextmanager
    def splits(self, args: FnArgs) -> Iterator[list[Sequence[Arrays]]]:
        """The parts of train and of valid. Not in the temporary folder, which may be memory."""
        (folder := Path(args.custom_config["checkpoints"])).mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder) as scratch:
            yield [
                in_parts(read_records(files), self._part_key, self.arrays, scratch / name)
                for name, files in (("train", args.train_files), ("valid", args.eval_files))
            ]


def preprocessing_fn(inputs: Features, custom_config: Mapping[str, str]) -> Features:
    task, config = read_step_settings(custom_config["settings"])
    return task.preprocess(inputs, config.preset(task.presets))


def tuner_fn(args: FnArgs) -> TunerFnResult:
    task, config = read_step_settings(args.custom_config["settings"])
    tokeniser = Tokeniser(task, config, args.transform_graph_path)
    space = keras_tuner.HyperParameters()
    for key, values in config.tune.space.items():
        space.Choice(key, values)

    class Search(keras_tuner.RandomSearch):
        def search(self) -> None:
            with tokeniser.splits(args) as (self.train, self.valid):
                super().search()

        def run_trial(self, trial: Any) -> float:
            tried = config.updated({"train.steps": config.tune.steps})
            tried = tried.updated(trial.hyperparameters.values)
            preset = tried.preset(task.presets)
            network = build(preset, tokeniser.vocabularies, seed=tried.train.seed)
            return fit(preset, tried.train, network, self.train, self.valid)["valid_loss"]

    search = Search(
        hyperparameters=space,
        max_trials=config.tune.trials,
        seed=config.train.seed + 1,  # keras-tuner takes 0 to mean no seed
        directory=args.working_dir,
    )
    return TunerFnResult(search, {})


def run_fn(args: FnArgs) -> None:
    task, config = read_step_settings(args.custom_config["settings"])
    if args.hyperparameters:
        config = config.updated(args.hyperparameters["values"])
    preset, start = config.preset(task.presets), _starting_weights(config, args.base_model)
    tokeniser = Tokeniser(task, config, args.transform_graph_path, start)
    network = build(preset, tokeniser.vocabularies, start, config.train.seed)
    if config.train.steps:
        with (
            tokeniser.splits(args) as (train, valid),
            tf.summary.create_file_writer(args.model_run_dir).as_default(),
        ):
            fit(preset, config.train, network, train, valid, _checkpoint(args), _to_tensorboard)
    samples = list(read_records(args.eval_files).take(WARM_UP_EXAMPLES).as_numpy_iterator())
    export(
        task,
        config,
        network,
        tokeniser.encoder,
        tokeniser.vocabularies,
        tokeniser.feature_spec,
        samples,
        args.serving_model_dir,
    )
    _checkpoint(args).unlink(missing_ok=True)


def read_records(patterns: Sequence[str]) -> tf.data.Dataset:
    return tf.data.TFRecordDataset(sorted(tf.io.gfile.glob(list(patterns))), "GZIP")


def _starting_weights(config: Config, incumbent: str | None) -> Weights | None:
    if incumbent and is_model(incumbent):
        return exported_weights(incumbent)
    return read_weights(config.train.weights) if config.train.weights else None


def _checkpoint(args: FnArgs) -> Path:
    """Outside Trainer's own output folders, which are new for each attempt."""
    inputs = (args.custom_config, args.transform_graph_path, args.base_model, args.hyperparameters)
    return checkpoint_path(Path(args.custom_config["checkpoints"]), inputs)


def _to_tensorboard(step: int, metrics: dict[str, float]) -> None:
    for name, value in metrics.items():
        tf.summary.scalar(name, value, step)
