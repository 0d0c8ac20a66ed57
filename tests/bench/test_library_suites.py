"""Suites that prove from a library, on the miniature corpora."""

import json

import pytest
from click.testing import CliRunner

from ntp_tf.bench.systems import System
from ntp_tf.cli.main import ntp
from ntp_tf.corpora.splits import sample_of, split_of
from ntp_tf.inference.models import ModelLocation
from ntp_tf.logic.problem import ProblemReader
from ntp_tf.prover.budget import Budget
from tests import miniature
from tests.miniature import FORMULAS, HARD, PROOFS, fof, write

VALID = sample_of(PROOFS.keys() - HARD, "valid")


def run(*arguments, status=0):
    done = CliRunner().invoke(ntp, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


@pytest.fixture
def corpus(tmp_path):
    return miniature.mizar40(tmp_path / "corpus")


@pytest.fixture
def bench(tmp_path, corpus):
    def run_suite(*options, suite="mizar40", corpus=corpus, status=0):
        out = tmp_path / "out"
        said = run("bench", suite, "--corpus", corpus, "--out", out, *options, status=status)
        return said if status else json.loads((out / "report.json").read_text())

    return run_suite


def proved(report):
    return [(score["proved"], score["problems"]) for score in report["scores"]]


@pytest.mark.parametrize(
    ("suite", "layout"), [("mizar40", miniature.mizar40), ("chainy", miniature.mptp2078)]
)
def test_peers_and_our_prover_prove_from_the_suites_library(bench, tmp_path, suite, layout):
    systems = ("-sE-auto", "-scvc5", "-sknn", "-sauto", "-sauto,networks=false")
    report = bench(*systems, "--sample=2", suite=suite, corpus=layout(tmp_path / suite))
    assert proved(report) == [(2, 2)] * len(systems)


def test_hol4_with_and_without_its_library_and_apart_from_trained_siblings(bench, tmp_path):
    systems = ("-sknn", "-sknn,library=false", "-se", "-se,library=false")
    report = bench(*systems, "--split=test", suite="hol4", corpus=miniature.hol4(tmp_path / "hol4"))
    splits = [split_of(miniature.hol4_name(name)) for name in PROOFS]
    siblings = [splits[number ^ 1] for number, split in enumerate(splits) if split == "test"]
    assert proved(report) == [(len(siblings),) * 2] * 4
    apart = len(siblings) - siblings.count("train")
    assert 0 < apart < len(siblings)
    assert [score["problems"] for score in report["without_siblings"]] == [apart] * 4


def test_a_changed_corpus_gets_a_new_library_and_new_verdicts(bench, corpus):
    assert proved(bench("-sknn", "--sample=1")) == [(1, 1)]
    miniature.mizar40(corpus, FORMULAS | {"hub": "$true"})
    assert proved(bench("-sknn", "--sample=1")) == [(0, 1)]


def test_a_changed_library_gets_new_verdicts_and_is_never_rebuilt(bench, tmp_path):
    library = tmp_path / "out/library"
    assert proved(bench("-sknn", "--sample=1")) == [(1, 1)]
    run("library", "remove", library, "hub")
    assert "was changed" in bench("-sknn", status=2)
    assert proved(bench("-sknn", "--sample=1", "--library", library)) == [(0, 1)]


@pytest.mark.parametrize("name", [VALID[0], "renamed"])
def test_a_library_with_a_held_out_proof_is_refused(bench, corpus, tmp_path, name):
    goal = write(tmp_path / "renamed.p", f"fof(g, conjecture, {FORMULAS[VALID[0]]}).")
    additions = ("--goals", goal, "--proofs", write(tmp_path / "found", f"{name}: hub"))
    library = tmp_path / "library"
    run("library", "build", corpus, *additions, "--keep-held-out", "--no-embed", "--out", library)
    assert f"or twins, such as {name};" in bench("-sknn", "--library", library, status=2)


def test_a_library_of_plain_files_is_checked_by_what_its_goals_state(bench, tmp_path):
    problems, library = tmp_path / "problems", tmp_path / "library"
    write(problems / f"{VALID[0]}.p", fof(VALID[0], role="conjecture"))
    goal = write(tmp_path / "renamed.p", f"fof(g, conjecture, {FORMULAS[VALID[0]]}).")
    additions = ("--goals", goal, "--proofs", write(tmp_path / "found", "renamed: hub"))
    facts = write(tmp_path / "facts.ax", fof("hub"))
    run("library", "build", facts, *additions, "--no-embed", "--out", library)
    refusal = bench("-sknn", "--library", library, suite="tptp", corpus=problems, status=2)
    assert "such as renamed;" in refusal
    assert "was not built from" in bench("-sknn", "--library", library, status=2)


def test_only_the_proofs_before_a_goal_vote(corpus, tmp_path):
    def scores(voter):
        library = tmp_path / f"with {voter}"
        known = write(tmp_path / "found", f"{voter}: dt_nothing" if voter else "")
        run("library", "build", corpus, "--proofs", known, "--no-embed", "--out", library)
        guide = System.of("knn", 1, ModelLocation(), library).guide
        problem = ProblemReader().parse(fof("t30_mini", role="conjecture"), "goal")
        return guide.premises(problem, 99, Budget(60)).scores

    alike = [f"t{n}_mini" for n in range(0, 60, 6) if split_of(f"t{n}_mini") == "train"]
    assert scores(alike[-1]) == scores("") != scores(alike[0])
