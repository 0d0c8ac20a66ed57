from pathlib import Path

import pytest

from ntp_tf.errors import InputError
from ntp_tf.inference.models import ModelLocation, versions
from ntp_tf.jobs.records import read_manifest
from ntp_tf.training.config import load
from ntp_tf.training.loop import Loop

SETS = Path(__file__).parents[2] / "pipelines" / "sets"
QUICK = ["train.steps=100", "train.batch_size=64", "gate.clauses=200"]


def test_the_loop_learns_resumes_and_can_start_from_its_own_result(tmp_path):
    def loop(*changes, root=tmp_path, start=None):
        return Loop(load(None, [*QUICK, *changes]), root, SETS, start, seconds=0.3)

    first = loop().run(1)
    assert first.turns[0].blessed
    assert first.turns[0].proved > first.turns[0].rival_proved == first.before["valid"]

    second = loop().run(2)
    assert second.turns[0] == first.turns[0]
    assert second.turns[1].rival_proved == first.turns[0].proved
    assert all(read_manifest(str(tmp_path / "spans" / n)).counts["train"] for n in "12")
    assert len(versions(tmp_path / "serving/clauses")) == sum(t.blessed for t in second.turns)
    assert f"before, {second.test_after} after" in second.text()

    with pytest.raises(InputError, match="name a new --root"):
        loop("gate.clauses=50").run(3)

    learnt = ModelLocation(tmp_path / "serving")
    third = loop("train.steps=0", root=tmp_path / "again", start=learnt).run(1)
    assert third.before["test"] == second.test_after
    assert third.turns[0].rival_proved in (third.before["valid"], None)
    assert versions(tmp_path / "again/serving/clauses")
