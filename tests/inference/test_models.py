import pickle
import subprocess
import sys

import pytest

import ntp_tf
from ntp_tf.errors import InputError, SetupError
from ntp_tf.inference.models import SHIPPED, ModelLocation


@pytest.fixture
def folder(tmp_path, export):
    export(tmp_path / "clauses/2", 1)
    export(tmp_path / "clauses/10", 2)
    (tmp_path / "clauses/stable").symlink_to("2")
    return tmp_path


@pytest.mark.parametrize(
    ("pins", "score"),
    [((), 2), (("2",), 1), (("stable",), 1), (("2", "clauses=10"), 2), (("wordnet=1",), 2)],
)
def test_pins_choose_a_version_of_a_folder(folder, pins, score):
    assert ntp_tf.score("", ["p"], models=ModelLocation(folder, pins=pins)) == [score]


def test_a_model_that_the_folder_lacks_is_the_shipped_one(folder):
    assert ModelLocation(folder).path("wordnet") == SHIPPED / "wordnet/1"


def test_a_missing_version_lists_the_others(folder):
    with pytest.raises(SetupError, match="has no version 3, only 2, 10, stable"):
        ModelLocation(folder, pins=("3",)).check()


def test_a_model_under_another_s_name_is_refused(tmp_path, export):
    export(tmp_path / "clauses/1", 2, "wordnet")
    with pytest.raises(SetupError, match="was trained for wordnet"):
        ModelLocation(tmp_path).open("clauses")


@pytest.mark.parametrize(
    "fields",
    [
        {"folder": SHIPPED, "server": "a:1"},
        {"ca": SHIPPED},
        {"pins": ("clause=1",)},
        {"pins": ("",)},
    ],
)
def test_contradictions_are_refused(fields):
    with pytest.raises(InputError):
        ModelLocation(**fields)


def test_a_held_location_means_the_same_to_every_worker(folder, export, monkeypatch):
    monkeypatch.chdir(folder.parent)
    held = pickle.dumps(ModelLocation(folder.relative_to(folder.parent)).held("clauses"))
    export(folder / "clauses/11", 1)
    assert pickle.loads(held).path("clauses") == folder / "clauses/10"
    assert pickle.loads(held).arguments() == [f"--models={folder}", "--model-version=clauses=10"]


@pytest.mark.parametrize("damage", ["none", "garbage", "no weights", "misnamed"])
def test_a_bad_folder_is_found_without_tensorflow(folder, examples, damage):
    if damage == "garbage":
        (folder / "clauses/10/saved_model.pb").write_text("garbage")
    elif damage == "no weights":
        (folder / "clauses/10/variables/variables.index").unlink()
    elif damage == "misnamed":
        (folder / "clauses").rename(folder / "clause")
    program = "import sys; sys.modules['tensorflow'] = None; import ntp_tf.__main__"
    arguments = ["prove", examples / "socrates.p", "--models", folder]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True)
    assert done.returncode == (0 if damage == "none" else 3)
    assert done.stderr.startswith(f"ntp: {folder}".encode()) == (damage != "none")
