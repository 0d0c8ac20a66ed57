import apache_beam as beam
import pytest

from ntp_tf.errors import InputError, SetupError
from ntp_tf.jobs.runner import DASK_RUNNER, LOCAL_ARGS, pipeline, with_defaults
from ntp_tf.jobs.sink import Part, WriteParts, read_manifest, write_file


@pytest.mark.parametrize("named", [[], ["--runner=DirectRunner"], ["--runner", "direct"]])
def test_a_local_job_never_asks_for_the_runner_that_beam_downloads(named):
    assert with_defaults([*named, "--job_name=x"]) == [*LOCAL_ARGS, "--job_name=x"]


def test_another_runner_s_options_pass_unchanged():
    options = ["--runner", "FlinkRunner", "--flink_master=localhost:8081"]
    assert with_defaults(options) == options


def test_dask_needs_a_cluster_and_gets_small_partitions():
    with pytest.raises(InputError, match="needs --dask_client_address"):
        with_defaults(["--runner=DaskRunner"])
    given = [f"--runner={DASK_RUNNER}", "--dask_scheduler_file=f"]
    assert with_defaults(given) == [*given, "--dask_npartitions=32"]
    assert with_defaults([*given, "--dask_partition_size=1"]) == [*given, "--dask_partition_size=1"]


def test_an_unknown_runner_is_bad_input():
    with pytest.raises(InputError, match="Unexpected pipeline runner"), pipeline(["--runner=x"]):
        pass


def test_our_errors_leave_a_step_as_they_were_raised(caplog):
    def fail(_):
        raise SetupError("E is missing")

    with pytest.raises(SetupError, match=r"^E is missing$"), pipeline() as job:
        _ = job | beam.Create([1]) | beam.Map(fail)
    assert "Traceback" not in caplog.text


def test_a_file_that_was_not_finished_is_never_seen(tmp_path):
    def dying():
        yield b"half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_file(str(tmp_path / "rows/a"), dying())
    assert not (tmp_path / "rows/a").exists()
    parts = [Part({"rows/a": [b"1", b"2"]}, {"rows": 2}), Part({"rows/b": [b"3"]}, {"rows": 1})]
    with pipeline() as job:
        _ = job | beam.Create(parts) | WriteParts(str(tmp_path), "test")
    assert {p.name: p.read_bytes() for p in tmp_path.glob("rows/*")} == {"a": b"12", "b": b"3"}
    assert read_manifest(str(tmp_path)).counts == {"rows": 3}
