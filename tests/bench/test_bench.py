import json

import pytest
from click.testing import CliRunner

from ntp_tf.bench.options import SystemOptions
from ntp_tf.bench.report import as_text
from ntp_tf.bench.rows import Row
from ntp_tf.bench.summary import summarise
from ntp_tf.bench.systems import System
from ntp_tf.cli.main import ntp
from ntp_tf.errors import InputError
from ntp_tf.inference.models import ModelLocation
from ntp_tf.logic.problem import ProblemReader
from ntp_tf.logic.syntax import FALSE, Statement
from ntp_tf.logic.szs import Status
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.eprover import executable
from ntp_tf.prover.guidance import SizeScorer
from ntp_tf.prover.proof import ProofBuilder
from tests.formulas import ENDLESS
from tests.miniature import write

THEOREM = "fof(a, axiom, p(1)). fof(c, conjecture, ?[X]: p(X))."


@pytest.fixture
def bench(tmp_path):
    corpus, out = tmp_path / "corpus", tmp_path / "out"
    corpus.mkdir()

    def run(problems, *systems, seconds=5):
        for name, text in problems.items():
            (corpus / f"{name}.p").write_text(text)
        args = ["bench", "tptp", f"--corpus={corpus}", f"--out={out}", "--split=all"]
        done = CliRunner().invoke(ntp, [*args, f"--time={seconds}", *(f"-s{s}" for s in systems)])
        assert done.exit_code in (0, 1), done.output
        scores = json.loads((out / "report.json").read_text())["scores"]
        return done.exit_code, {score["system"]: score for score in scores}

    run.corpus, run.rows, run.page = corpus, out / "rows.jsonl", out / "report.html"
    return run


def test_every_kind_of_system_runs_on_the_same_problems(bench):
    systems = (
        "E-auto",
        "E-schedule",
        "knn",
        "cvc5",
        "e",
        "hybrid",
        "hybrid,networks=false",
        "cold",
    )
    problems = {"easy": THEOREM, "false": "fof(c, conjecture, p).", "bad": "fof("}
    status, scores = bench(problems, *systems, seconds=20)
    assert status == 0
    assert {system: (s["proved"], s["problems"]) for system, s in scores.items()} == dict.fromkeys(
        systems, (1, 3)
    )
    assert scores["e"]["satisfiable"] == scores["E-auto"]["satisfiable"] == 1
    scored = {
        row["system"]
        for row in map(json.loads, bench.rows.read_text().splitlines())
        if row["scored"]
    }
    assert scored == {"hybrid"}


def test_a_rerun_resumes_even_from_half_a_line(bench):
    problems = {"easy": THEOREM, "endless": ENDLESS}
    bench(problems, "e", seconds=0.3)
    first, second = bench.rows.read_text().splitlines(keepends=True)
    bench.rows.write_text(first + second[:20])
    bench(problems, "e", seconds=0.3)
    assert bench.rows.read_text().startswith(first)
    assert len([json.loads(line) for line in bench.rows.read_text().splitlines()]) == 2
    bench(problems, "e", seconds=0.2)
    assert len(bench.rows.read_text().splitlines()) == 4


@pytest.mark.parametrize("edited", ["goal.p", "facts.ax"])
def test_an_edit_to_a_problem_or_its_include_gets_a_new_verdict(bench, edited):
    (bench.corpus / "facts.ax").write_text("fof(a, axiom, p).")
    problems = {"goal": "include('facts.ax'). fof(c, conjecture, p).", "other": THEOREM}
    assert [s["proved"] for s in bench(problems, "e", "E-auto")[1].values()] == [2, 2]
    path = bench.corpus / edited
    path.write_text(path.read_text().replace(" p)", " q)"))
    assert [s["proved"] for s in bench({}, "e", "E-auto")[1].values()] == [1, 1]
    assert len(bench.rows.read_text().splitlines()) == 6  # the other problem was not run again


@pytest.mark.parametrize("name", ["rows.jsonl", "report.json", "report.html"])
@pytest.mark.parametrize("text", ['{"mine": 1}', '{"mine": 1}\n'])
def test_a_file_of_the_users_in_the_way_is_refused_and_kept(ntp, bench, name, text):
    mine = write(bench.rows.with_name(name), text)
    write(bench.corpus / "easy.p", THEOREM)
    done = ntp(
        "bench", "tptp", "--corpus", bench.corpus, "--split=all", "--out", mine.parent, "-sknn"
    )
    assert (done.returncode, str(mine) in done.stderr) == (2, True)
    assert [path.read_text() for path in mine.parent.iterdir()] == [text]


def test_a_peer_that_is_not_installed_is_reported_as_missing(bench, tmp_path, monkeypatch):
    (tmp_path / "eprover").symlink_to(executable())
    monkeypatch.setenv("PATH", str(tmp_path))
    assert bench({"easy": THEOREM}, "vampire") == (0, {})
    status, scores = bench({}, "vampire", "hammer", "cvc5")
    assert (status, list(scores), scores["cvc5"]["proved"]) == (0, ["cvc5"], 1)
    assert bench.page.read_text().count("missing: vampire is not on PATH") == 2


def test_a_proof_that_does_not_check_is_a_fault(bench, monkeypatch):
    monkeypatch.setattr(ProofBuilder, "build", lambda *_: [Statement("x", "axiom", FALSE)])
    status, scores = bench({"<b>easy": THEOREM}, "e")
    assert (status, scores["e"]["proved"], list(scores["e"]["faults"])) == (1, 0, ["<b>easy"])
    assert "&lt;b&gt;easy" in bench.page.read_text()


def test_a_verdict_against_the_stated_status_is_a_fault(bench):
    status, scores = bench({"easy": f"% Status   : CounterSatisfiable\n{THEOREM}"}, "E-auto")
    assert (status, scores["E-auto"]["proved"]) == (1, 0)


def test_late_proofs_do_not_count_and_systems_are_compared_in_pairs():
    times = {"auto": (0.5, 0.5, 0.5, 1.5), "E-auto": (0.5, 1.5, 1.5, 0.5)}
    rows = [
        Row(1, "", system, f"p{i}", Status.THEOREM, seconds, limit_s=1)
        for system, spent in times.items()
        for i, seconds in enumerate(spent)
    ]
    summary = summarise(rows, {})
    assert [(s.proved, s.per_cpu_second) for s in summary.scores] == [(3, 1.0), (2, 0.5)]
    assert summary.union == 3
    (comparison,) = summary.comparisons
    assert (comparison.only_system, comparison.only_baseline) == (["p1", "p2"], ["p3"])
    assert comparison.interval[0] < 0 < 1 < comparison.interval[1]


def test_a_peer_that_timed_out_short_of_its_budget_is_pointed_out():
    spent = {"vampire": 0.6, "cvc5": 1.0}
    rows = [
        Row(1, "", system, "p", Status.TIMEOUT, seconds, 1) for system, seconds in spent.items()
    ]
    (line,) = [line for line in as_text(summarise(rows, {})).splitlines() if "idle" in line]
    assert line.startswith("vampire got only 60%")


def test_an_ablation_is_compared_only_at_its_own_budget():
    systems = ("auto", "auto,time=1", "auto,time=1,networks=false")
    summary = summarise([Row(1, "", s, "p", Status.THEOREM, 0.5, 1) for s in systems], {})
    assert [(c.system, c.baseline) for c in summary.comparisons] == [systems[1:]]


@pytest.mark.parametrize("text", ["vampyre", "auto,tim=1", "auto,time=-1"])
def test_a_misspelt_system_is_refused(text):
    with pytest.raises(InputError, match="system"):
        SystemOptions.parse(text)


def test_a_selector_outlasts_the_ablation_of_the_networks():
    guide = System.of("auto,networks=false,selector=model", 1, ModelLocation(), None).guide
    problem = ProblemReader().parse(THEOREM, "easy")
    guide.premises(problem, 8, budget := Budget(60))
    assert budget.meter.scored == len(problem.axioms)
    assert isinstance(guide.clause_scorer(budget), SizeScorer)
