"""Splitting a goal into cases, and proving it from the premises that they need."""

import pytest

from ntp_tf.inference.guide import ModelGuide
from ntp_tf.library import sources
from ntp_tf.library.store import create_library
from ntp_tf.logic.checker import check_proof
from ntp_tf.logic.entailment import Answer, entails
from ntp_tf.logic.problem import ProblemReader
from ntp_tf.logic.reader import parse_formula
from ntp_tf.logic.szs import Status
from ntp_tf.prover.cases import cases_of
from ntp_tf.prover.prover import Prover
from ntp_tf.prover.settings import Attempt, Mode

BY_CASES = [Attempt(premises=1), Attempt(Mode.AUTO, "cases", weight=10)]
FACTS = "".join(f"fof({name}, axiom, ![X]: {name}(X)).\n" for name in ("p", "q", "r", "s"))


def problem_of(text):
    return ProblemReader().parse(text, "p")


@pytest.mark.parametrize(
    ("goal", "cases"),
    [
        ("![X]: (p(X) => (q(X) & r(X)))", ["![X]: (p(X) => q(X))", "![X]: (p(X) => r(X))"]),
        ("p <=> (q & r)", ["p => q", "p => r", "(q & r) => p"]),
        ("(p | q) => r", ["p => r", "q => r"]),
        ("~?[X]: (p(X) & ~(q & r))", ["~?[X]: (p(X) & ~q)", "~?[X]: (p(X) & ~r)"]),
        ("(p & q) | (r & s)", ["(p & q) | r", "(p & q) | s"]),
    ],
)
def test_the_cases_together_say_what_the_goal_does(goal, cases):
    found = [case.goal for case in cases_of(problem_of(f"fof(c, conjecture, {goal})."))]
    assert found == list(map(parse_formula, cases))
    assert entails(found, parse_formula(goal), 20) is Answer.FOLLOWS


@pytest.mark.parametrize(
    "goal", ["p", "?[X]: (p(X) & q(X))", "~(p & q)", "~(p <=> q)", " & ".join(["p"] * 17)]
)
def test_other_goals_have_no_cases(goal):
    assert cases_of(problem_of(f"fof(c, conjecture, {goal}).")) == []


def test_each_case_gets_its_own_best_premise():
    text = FACTS + "fof(c, conjecture, q(a) & s(b))."
    result = Prover(ModelGuide(None), seconds=20, schedule=BY_CASES).prove_text(text)
    assert (result.method, sorted(result.premises)) == ("auto:cases", ["c", "q", "s"])
    assert check_proof(problem_of(text), result.steps).ok


def test_one_false_case_leaves_the_goal_unproved():
    text = FACTS + "fof(c, conjecture, q(a) & t(b))."
    result = Prover(ModelGuide(None), seconds=20, schedule=BY_CASES).prove_text(text)
    assert result.status is Status.COUNTER_SATISFIABLE


def test_no_case_uses_a_fact_that_comes_after_any_of_the_conjectures(tmp_path):
    (facts := tmp_path / "facts.ax").write_text(FACTS)
    (order := tmp_path / "order.txt").write_text("p\nq\nr\ns\n")
    create_library(sources.build(sources.Additions([facts], order=order))[0], tmp_path / "lib")
    prover = Prover(ModelGuide(None, tmp_path / "lib"), seconds=20, schedule=BY_CASES)
    goals = "fof(new, conjecture, {}(a)). fof(r, conjecture, p(a))."
    assert prover.prove_text(goals.format("q")).method == "auto:cases"
    assert not prover.prove_text(goals.format("s")).status.proved
