from pathlib import Path

import pytest

from ntp_tf.corpora.splits import split_of
from ntp_tf.errors import InputError
from ntp_tf.inference.models import ModelLocation, versions
from ntp_tf.jobs.records import read_manifest
from ntp_tf.library.store import open_library
from ntp_tf.loop.lessons import read_configs
from ntp_tf.loop.theorems import Theorems
from ntp_tf.loop.turns import Loop
from ntp_tf.training.export import read_weights
from tests import miniature

SETS = Path(__file__).parents[2] / "pipelines" / "sets"
QUICK = ["train.steps=30", "train.batch_size=32", "gate.clauses=200"]
PREMISES = ["train.steps=2", "train.batch_size=2", "data.sampling.goals=2", "gate.slices=[4]"]


def loop(problems, root, *changes):
    configs = read_configs(problems, [], [*QUICK, *changes])
    return Loop(Theorems(problems), root, configs, ModelLocation(), seconds=0.3)


def test_a_loop_over_a_folder_starts_from_the_shipped_models_and_resumes(tmp_path):
    first = loop(SETS, tmp_path).run(1)
    (turn,) = first.turns
    assert list(turn.verdicts) == ["clauses"]  # too few proofs, and no premises to choose
    assert "incumbent" in turn.verdicts["clauses"].reason
    assert {split_of(name) for name in turn.proofs} == {"train"}
    assert len(open_library(tmp_path / "library").proved) == len(turn.proofs)

    second = loop(SETS, tmp_path).run(2)
    assert second.turns[0] == turn
    assert not second.turns[1].proofs.keys() & turn.proofs.keys()
    assert all(read_manifest(str(tmp_path / "spans" / n)).counts["train"] for n in "12")
    kept = sum(each.verdicts["clauses"].blessed for each in second.turns)
    assert len(versions(tmp_path / "serving/clauses")) == 1 + kept

    with pytest.raises(InputError, match="name a new --root"):
        loop(miniature.mizar40(tmp_path / "other"), tmp_path).run(3)


def test_a_loop_over_a_library_adds_new_proofs_and_trains_both_networks(tmp_path, monkeypatch):
    monkeypatch.setattr(miniature, "HARD", [*miniature.PROOFS][30:])
    corpus, root = miniature.hol4(tmp_path / "corpus"), tmp_path / "root"
    learning = loop(corpus, root, *(f"premises.{change}" for change in PREMISES))
    report = learning.run(1)
    (turn,) = report.turns
    assert turn.proofs.keys() == set(learning.theorems.names("train", None))
    library = open_library(root / "library")
    indexed = {library.entries[row].name for row in library.proved}
    assert turn.proofs.keys() < indexed
    assert {split_of(name) for name in indexed} == {"train"}

    assert all(turn.verdicts[task].proved for task in ("clauses", "premises"))
    models = (ModelLocation().path("premises"), Path(turn.verdicts["premises"].candidate))
    before, after = (set(read_weights(model).vocabularies["words"]) for model in models)
    assert before < after
    assert turn.valid.prover == turn.valid.untrained == turn.valid.peer > 0
    assert f"| {report.test.prover} " in learning.summary(report).splitlines()[3]


def test_a_wrong_setting_is_refused_before_any_search():
    for change in ("search.rounds.growht=2", "premises.train.stesp=2"):
        with pytest.raises(InputError, match="did you mean"):
            read_configs(SETS, [], [change])


def test_a_clause_model_that_is_not_needed_is_trained_only_when_asked_for():
    def tasks(*changes):
        return set(read_configs(SETS, [], changes, needs_clauses=False))

    assert tasks() == tasks("premises.train.steps=5") == {"premises"}
    assert tasks("train.steps=5") == {"clauses", "premises"}


def test_a_library_that_is_not_the_loops_is_left_alone(tmp_path):
    (tmp_path / "library").mkdir()
    with pytest.raises(InputError, match="would overwrite"):
        loop(SETS, tmp_path).run(1)
