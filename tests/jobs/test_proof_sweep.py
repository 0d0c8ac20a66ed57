import json

import pytest
from click.testing import CliRunner

import ntp_tf
from ntp_tf.cli.main import ntp
from ntp_tf.prover.prover import Prover

THEOREM = "fof(a, axiom, p(a)). fof(goal, conjecture, ?[X]: p(X))."


@pytest.fixture
def corpus(tmp_path):
    (folder := tmp_path / "my problems").mkdir()
    (folder / "true.p").write_text(THEOREM)
    (folder / "twin.p").write_text(THEOREM)
    (folder / "false.p").write_text("fof(goal, conjecture, p).")
    (folder / "broken.p").write_text("fof(")
    return folder


def sweep(corpus, out, *options):
    arguments = ["data", "sweep", corpus, "--out", out, "--mode=e", *options]
    result = CliRunner().invoke(ntp, list(map(str, arguments)), catch_exceptions=False)
    lines = (out / "results.jsonl").read_text().splitlines() if result.exit_code == 0 else []
    return result, [json.loads(line) for line in lines]


def test_every_problem_gets_the_line_that_prove_prints(corpus, tmp_path):
    result, lines = sweep(corpus, tmp_path / "out", "--with-proofs")
    assert result.stdout == "1 CounterSatisfiable, 1 SyntaxError, 2 Theorem\n"
    assert [line["name"] for line in lines] == ["broken", "false", "true", "twin"]
    printed = CliRunner().invoke(ntp, ["prove", str(corpus / "true.p"), "--mode=e", "--json"])
    varying = {"problem": "", "cpu_s": 0}
    assert lines[2] | varying == json.loads(printed.stdout) | varying
    assert ntp_tf.check(corpus / "true.p", lines[2]["proof"]).ok
    assert sweep(corpus, tmp_path / "out")[0].exit_code == 2


def test_a_cached_sweep_searches_again_only_if_its_settings_change(corpus, tmp_path, monkeypatch):
    (corpus / "broken.p").unlink()
    options = ("--cache", tmp_path / "cache", "--with-proofs")
    _, first = sweep(corpus, tmp_path / "first", *options)
    searched, prove = [], Prover.prove
    monkeypatch.setattr(Prover, "prove", lambda *a: searched.append(a[2]) or prove(*a))
    assert sweep(corpus, tmp_path / "second", *options)[1] == first
    assert [line["name"] for line in first] == ["false", "true", "twin"]
    assert not searched
    sweep(corpus, tmp_path / "third", *options, "--time=2")
    assert "false" in searched
