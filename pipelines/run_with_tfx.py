"""A runner file for TFX's own command line. NTP_CONFIG and NTP_ROOT say what to run, and where.

export NTP_CONFIG=pipelines/clauses_smoke.toml NTP_ROOT=work/smoke
tfx pipeline create --engine=local --pipeline_path=pipelines/run_with_tfx.py
tfx run create --engine=local --pipeline_name=ntp-clauses
"""

import os
from pathlib import Path

from ntp_tf.training.builder import create_pipeline
from ntp_tf.training.config import load

# isort: split
from tfx import v1 as tfx

if __name__ == "__main__":
    config, root = load(Path(os.environ["NTP_CONFIG"])), Path(os.environ["NTP_ROOT"]).resolve()
    tfx.orchestration.LocalDagRunner().run(create_pipeline(config, root))
