"""The functions that TFX's Transform, Tuner and Trainer call, the same for every task."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import keras_tuner
import tensorflow as tf
import tensorflow_transform as tft
from tfx import v1 as tfx

from ntp_tf.models.recipe import Arrays
from ntp_tf.training import registry
from ntp_tf.training.config import Config, from_json
from ntp_tf.training.export import export, exported_weights, read_weights
from ntp_tf.training.fit import build, checkpoint_path, fit
from ntp_tf.training.stored import Weights
from ntp_tf.training.task import Features

ENCODE_BATCH = 4096
WARM_UP_EXAMPLES = 16


class Encoding:
    """Transform's output, as the encoder and vocabularies that a task makes of it."""

    def __init__(self, config: Config, transform_graph: str) -> None:
        transform = tft.TFTransformOutput(transform_graph)
        self._task = registry.task(config.task)
        self.feature_spec = transform.raw_feature_spec()
        self.vocabularies = self._task.vocabularies(transform, config.preset)
        self.encoder = self._task.encoder(transform, self.vocabularies, config.preset)

    def arrays(self, patterns: Sequence[str]) -> Arrays:
        parse = functools.partial(tf.io.parse_example, features=self.feature_spec)
        return self._task.arrays(map(parse, _records(patterns).batch(ENCODE_BATCH)), self.encoder)


def preprocessing_fn(inputs: Features, custom_config: Mapping[str, str]) -> Features:
    config = from_json(custom_config["config"])
    return registry.task(config.task).preprocess(inputs, config.preset)


def tuner_fn(args: tfx.components.FnArgs) -> tfx.components.TunerFnResult:
    config = from_json(args.custom_config["config"])
    encoding = Encoding(config, args.transform_graph_path)
    train, valid = encoding.arrays(args.train_files), encoding.arrays(args.eval_files)
    space = keras_tuner.HyperParameters()
    for key, values in config.tune.space.items():
        space.Choice(key, values)

    class Search(keras_tuner.RandomSearch):
        def run_trial(self, trial: Any) -> float:
            tried = config.updated({"train.steps": config.tune.steps})
            tried = tried.updated(trial.hyperparameters.values)
            return fit(tried, build(tried, encoding.vocabularies), train, valid)["valid_loss"]

    search = Search(
        hyperparameters=space,
        max_trials=config.tune.trials,
        seed=config.train.seed + 1,  # keras-tuner takes 0 to mean no seed
        directory=args.working_dir,
    )
    return tfx.components.TunerFnResult(search, {})


def run_fn(args: tfx.components.FnArgs) -> None:
    config = from_json(args.custom_config["config"])
    if args.hyperparameters:
        config = config.updated(args.hyperparameters["values"])
    encoding = Encoding(config, args.transform_graph_path)
    network = build(config, encoding.vocabularies, _starting_weights(config, args.base_model))
    if config.train.steps:
        train, valid = encoding.arrays(args.train_files), encoding.arrays(args.eval_files)
        with tf.summary.create_file_writer(args.model_run_dir).as_default():
            fit(config, network, train, valid, _checkpoint(args), _to_tensorboard)
    samples = list(_records(args.eval_files).take(WARM_UP_EXAMPLES).as_numpy_iterator())
    export(
        config,
        network,
        encoding.encoder,
        encoding.vocabularies,
        encoding.feature_spec,
        samples,
        args.serving_model_dir,
    )
    _checkpoint(args).unlink(missing_ok=True)


def _records(patterns: Sequence[str]) -> tf.data.Dataset:
    return tf.data.TFRecordDataset(sorted(tf.io.gfile.glob(list(patterns))), "GZIP")


def _starting_weights(config: Config, last_blessed: str | None) -> Weights | None:
    if last_blessed:
        return exported_weights(last_blessed)
    return read_weights(config.train.weights) if config.train.weights else None


def _checkpoint(args: tfx.components.FnArgs) -> Path:
    """Outside Trainer's own output folders, which are new for each attempt."""
    inputs = (args.custom_config, args.transform_graph_path, args.base_model, args.hyperparameters)
    return checkpoint_path(Path(args.custom_config["checkpoints"]), inputs)


def _to_tensorboard(step: int, metrics: dict[str, float]) -> None:
    for name, value in metrics.items():
        tf.summary.scalar(name, value, step)
