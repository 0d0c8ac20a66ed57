"""One long-lived `ntp prove --stream`, spoken to as an editor would."""

import json
import subprocess
import sys

import pytest

import ntp_tf
from ntp_tf.inference.local import LocalModel

GOAL = "fof(goal, conjecture, p)."


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stream")
    command = [sys.executable, "-m", "ntp_tf", "prove", "--stream", "--mode=e"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, **pipes) as prover:

        def answer(line):
            """It would wait for ever if the answer did not come before the next line."""
            prover.stdin.write(
                line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n"
            )
            prover.stdin.flush()
            return json.loads(prover.stdout.readline())

        answer.folder = folder
        yield answer
    assert prover.returncode == 0


def test_a_text_and_a_file(ask, examples):
    text = f"fof(a, axiom, p). {GOAL}"
    answer = ask({"id": [7, "é"], "text": text})
    assert (answer["id"], answer["status"]) == ([7, "é"], "Theorem")
    assert ntp_tf.check(text, answer["proof"]).ok
    assert ask({"problem": str(examples / "socrates.p")})["name"] == "socrates"
    assert ask({"text": text, "time": 1e-9})["status"] == "Timeout"


def test_lines_as_windows_writes_them(ask):
    line = b"\r\n\xef\xbb\xbf" + json.dumps({"text": GOAL}).encode() + b"\r\n"
    assert ask(line)["status"] == "CounterSatisfiable"


@pytest.mark.parametrize(
    ("line", "identifier", "cause"),
    [
        (b"fof(a, axiom, p).\n", None, "JSON is malformed"),
        (b'"\xff"\n', None, "not UTF-8"),
        ({"id": 1}, 1, "either `problem`"),
        ({"id": 2, "text": GOAL, "tme": 1}, 2, "unknown field `tme`"),
        ({"id": 3, "problem": "absent.p"}, 3, "cannot read absent.p"),
        ({"id": 4, "problem": "a\0b"}, 4, "problem"),
    ],
)
def test_a_bad_line_is_only_its_own_error(ask, line, identifier, cause):
    answer = ask(line)
    assert (answer["id"], answer["status"]) == (identifier, "InputError")
    assert cause in answer["message"]


def test_an_edited_include_is_read_again(ask):
    (ask.folder / "outer.ax").write_text("include('inner.ax').")
    statuses = []
    for fact in ("p", "~p"):
        (ask.folder / "inner.ax").write_text(f"fof(a, axiom, {fact}).")
        statuses.append(ask({"text": f"include('outer.ax'). {GOAL}"})["status"])
    assert statuses == ["Theorem", "CounterSatisfiable"]


def test_an_opened_prover_has_nothing_left_to_load(ntp, examples, tmp_path, monkeypatch):
    assert ntp("library", "build", examples / "sets/sets.ax", "--out", tmp_path).returncode == 0
    monkeypatch.setattr("ntp_tf.inference.local.load", LocalModel)  # past the process's cache
    prover = ntp_tf.open_prover(library=tmp_path, mode="pure", time=60)
    (tmp_path / "contents.npz").unlink()
    monkeypatch.setattr(LocalModel, "_build", None)
    result = prover.prove_text(
        "fof(g, conjecture, ![A,B,C]: ((subset(A,B) & subset(B,C)) => subset(A,C)))."
    )
    assert result.method.startswith("pure")
