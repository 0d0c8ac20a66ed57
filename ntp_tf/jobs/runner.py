"""Beam pipelines with safe local defaults."""

from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

# Left to itself Beam would download its Prism runner.
LOCAL_ARGS = ("--runner=FnApiRunner", "--sdk_container_image=unused")


def with_defaults(beam_args: Sequence[str]) -> list[str]:
    """Run in this process unless `beam_args` name a runner."""
    named = any(arg.partition("=")[0] == "--runner" for arg in beam_args)
    return [*beam_args] if named else [*LOCAL_ARGS, *beam_args]


def pipeline(beam_args: Sequence[str] = ()) -> beam.Pipeline:
    return beam.Pipeline(options=PipelineOptions(with_defaults(beam_args)))
