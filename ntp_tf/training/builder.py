"""The one TFX pipeline, for any task and any runner."""

import uuid
from pathlib import Path
from typing import Any

from tfx import components  # first: TFDV fails to import before it

# isort: split
import tensorflow_data_validation as tfdv
import tensorflow_model_analysis as tfma
from google.protobuf import text_format
from ml_metadata.proto import metadata_store_pb2
from tfx.dsl.components.base.executor_spec import ExecutorClassSpec
from tfx.orchestration.metadata import sqlite_metadata_connection_config
from tfx.orchestration.pipeline import Pipeline
from tfx.proto.bulk_inferrer_pb2 import DataSpec, ModelSpec
from tfx.proto.trainer_pb2 import EvalArgs, TrainArgs
from tfx.proto.transform_pb2 import SplitsConfig

from ntp_tf.errors import InputError
from ntp_tf.inference import warm_up
from ntp_tf.jobs.runner import DASK_RUNNER, with_defaults
from ntp_tf.training import trainer
from ntp_tf.training.components import examples, gate, incumbent
from ntp_tf.training.components.pusher import AtomicPush
from ntp_tf.training.config import Config, convert
from ntp_tf.training.digests import NETWORKS, PROVING, code_digest, data_digest
from ntp_tf.training.published import identity, served
from ntp_tf.training.task import AnyTask, step_settings


def create_pipeline(task: AnyTask, config: Config, root: Path) -> Pipeline:
    """From examples to a blessed model in `root`/serving/TASK/VERSION."""
    steps = _Steps(task, config, root)
    steps.prepare()
    steps.train()
    steps.release()
    return steps.pipeline()


def create_arrays_pipeline(task: AnyTask, config: Config, root: Path, folder: Path) -> Pipeline:
    """The same steps up to Transform, then the token arrays of each split, into `folder`."""
    steps = _Steps(task, config, root)
    steps.prepare()
    dump = examples.dump_arrays(
        **steps.transformed, settings=steps.settings("network"), folder=str(folder)
    )
    steps.add("DumpArrays", dump)
    return steps.pipeline()


def metadata_config(config: Config, root: Path) -> metadata_store_pb2.ConnectionConfig:
    if not config.platform.metadata:
        path = str(root / "metadata.sqlite")
        return sqlite_metadata_connection_config(path)
    try:
        return text_format.Parse(config.platform.metadata, metadata_store_pb2.ConnectionConfig())
    except text_format.ParseError as error:
        raise InputError(f"platform.metadata is not a ConnectionConfig: {error}") from None


class _Steps:
    def __init__(self, task: AnyTask, config: Config, root: Path) -> None:
        self.task, self.config, self.root = task, task.complete(config, root), root
        self.serving = f"{config.platform.serving_root or root / 'serving'}/{config.task}"
        self.modules = [task.__module__, trainer.__name__]
        self.code = code_digest(self.modules, skip=PROVING)
        self.nodes: dict[str, Any] = {}

    def add(self, name: str, node: Any) -> Any:
        self.nodes[name] = node.with_id(name)
        return node.outputs

    def settings(self, *tables: str) -> str:
        # A step's arguments are recorded, so leave out the database's password.
        return step_settings(self.task, self.config.updated({"platform.metadata": None}), *tables)

    def prepare(self) -> None:
        config = self.config
        data = convert(config.data, self.task.data_type, "data")
        digest = data_digest(data) + (code_digest(self.modules, NETWORKS) if data.generated else "")
        gather = examples.gather_examples(settings=self.settings("data", "platform"), digest=digest)
        self.examples = self.add("ExampleGen", gather)["examples"]
        self.schema = self.add("Schema", examples.curated_schema(text=self.task.schema))["schema"]
        # Exact counts of distinct values would hold every value in memory.
        sketches = tfdv.StatsOptions(use_sketch_based_topk_uniques=True)
        statistics = components.StatisticsGen(self.examples, self.schema, sketches)
        validator = components.ExampleValidator(
            self.add("StatisticsGen", statistics)["statistics"], self.schema
        )
        anomalies = self.add("ExampleValidator", validator)["anomalies"]
        self.add("StopOnAnomalies", examples.stop_on_anomalies(anomalies=anomalies))
        transform = components.Transform(
            self.examples,
            self.schema,
            preprocessing_fn=f"{trainer.__name__}.preprocessing_fn",
            custom_config={"settings": self.settings("network"), "code": self.code},
            splits_config=SplitsConfig(analyze=["train"], transform=["valid"]),
            # Trainer applies the encoder itself, many times faster than Beam writes records.
            materialize=False,
            disable_statistics=True,
            disable_analyzer_cache=True,
        )
        transform.add_upstream_node(self.nodes["StopOnAnomalies"])
        graph = self.add("Transform", transform)["transform_graph"]
        self.transformed = {"examples": self.examples, "transform_graph": graph}

    def train(self) -> None:
        config = self.config
        found = incumbent.find_incumbent(folder=self.serving, digest=identity(served(self.serving)))
        self.incumbent = self.add("Incumbent", found)["model"]
        inputs = {
            **self.transformed,
            "train_args": TrainArgs(splits=["train"]),
            "eval_args": EvalArgs(splits=["valid"]),
        }
        local = {"checkpoints": str(self.root / "checkpoints")}
        if config.tune.space:
            tuner = components.Tuner(
                **inputs,
                tuner_fn=f"{trainer.__name__}.tuner_fn",
                custom_config={"settings": self.settings("network", "train", "tune"), **local},
            )
            inputs["hyperparameters"] = self.add("Tuner", tuner)["best_hyperparameters"]
        training = components.Trainer(
            **inputs,
            base_model=self.incumbent if config.train.warm_start else None,
            run_fn=f"{trainer.__name__}.run_fn",
            custom_config={
                "settings": self.settings("network", "train", "search"),
                "weights": data_digest(config.train),
                **local,
            },
        )
        self.model = self.add("Trainer", training)["model"]

    def release(self) -> None:
        config = self.config
        evaluator = incumbent.Evaluator(
            self.examples,
            self.model,
            baseline_model=self.incumbent,
            eval_config=self._evaluation(),
            example_splits=["valid"],
        )
        load_check = gate.load_check(model=self.model, digest=code_digest([warm_up.__name__]))
        prover = gate.prover_gate(
            model=self.model,
            examples=self.examples,
            incumbent=self.incumbent,
            evaluated=self.add("Evaluator", evaluator)["blessing"],
            loaded=self.add("LoadCheck", load_check)["blessing"],
            settings=self.settings("gate", "search", "evaluate"),
            digest=code_digest([*self.modules, gate.__name__])
            + data_digest([convert(config.gate, self.task.gate_type, "gate"), config.evaluate]),
        )
        blessing = self.add("ProverGate", prover)["blessing"]
        inferrer = components.BulkInferrer(
            self.examples,
            self.model,
            blessing,
            data_spec=DataSpec(example_splits=["valid"]),
            model_spec=ModelSpec(model_signature_name=["examples"]),
        )
        self.add("BulkInferrer", inferrer)
        pusher = components.Pusher(
            self.model,
            blessing,
            push_destination={"filesystem": {"base_directory": self.serving}},
            custom_executor_spec=ExecutorClassSpec(AtomicPush),
            # Never cached: the serving folder may have changed since.
            custom_config={"attempt": uuid.uuid4().hex},
        )
        self.add("Pusher", pusher)

    def pipeline(self) -> Pipeline:
        platform = self.config.platform
        beam_args = with_defaults(platform.beam_args)
        if f"--runner={DASK_RUNNER}" in beam_args:  # it would drop some of TFX's outputs silently
            beam_args = with_defaults(())
        return Pipeline(
            pipeline_name=f"ntp-{self.config.task}",
            pipeline_root=platform.pipeline_root or str(self.root / "artifacts"),
            components=list(self.nodes.values()),
            enable_cache=True,
            metadata_connection_config=metadata_config(self.config, self.root),
            beam_pipeline_args=beam_args,
        )

    def _evaluation(self) -> tfma.EvalConfig:
        limits = self.config.evaluate
        threshold = tfma.MetricThreshold(
            value_threshold=tfma.GenericValueThreshold(lower_bound={"value": limits.floor}),
            change_threshold=tfma.GenericChangeThreshold(
                direction=tfma.MetricDirection.HIGHER_IS_BETTER,
                absolute={"value": -limits.max_drop},
            ),
        )
        overall = tfma.SlicingSpec()
        metric = tfma.MetricConfig(
            class_name=self.task.metric,
            per_slice_thresholds=[{"slicing_specs": [overall], "threshold": threshold}],
        )
        others = [tfma.MetricConfig(class_name=name) for name in self.task.other_metrics]
        return tfma.EvalConfig(
            model_specs=[
                tfma.ModelSpec(
                    signature_name="examples",
                    label_key=self.task.label,
                    prediction_key=self.task.prediction,
                )
            ],
            slicing_specs=[
                overall,
                *(tfma.SlicingSpec(feature_keys=[s]) for s in self.task.slices),
            ],
            metrics_specs=[{"metrics": [metric, *others]}],
        )
