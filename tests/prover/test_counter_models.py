import json

import pytest

import ntp_tf
from ntp_tf.prover.settings import Attempt, Mode
from ntp_tf.prover.smt import process
from ntp_tf.prover.strategies import FINITE

# E never saturates this, since it goes on deriving longer chains.
CYCLE = """
fof(step, axiom, ![X]: less(X, next(X))).
fof(chain, axiom, ![X,Y,Z]: ((less(X,Y) & less(Y,Z)) => less(X,Z))).
fof(wrap, axiom, ![X,Y]: (less(X,Y) => less(mirror(Y),mirror(X)))).
fof(goal, conjecture, ![X,Y]: (less(X,Y) => X = Y)).
"""
PROBLEM = 'fof(a, axiom, ![X]: (p(X) | X = "b")). fof(c, conjecture, p("b") | p(1)).'
MODEL = """fof(d, interpretation, ![X]: (X = e1 | X = e2)).
fof(m, interpretation, "b" = e1 & 1 = e2 & ~p(e1) & p(e2))."""


@pytest.mark.parametrize(
    "text",
    [
        CYCLE,
        'fof(a, axiom, e1 != "b" & (q(1, f(2)) | $true)). fof(c, conjecture, p & p(e1)).',
        "tff(t, type, s: $tType). tff(t, type, f: (s * $i) > s)."
        "tff(a, axiom, ![X: s]: f(X, a) != X).",
    ],
)
def test_the_default_search_gives_a_model_that_checks(text):
    result = ntp_tf.prove(text, time=20)
    assert result.status in ("Satisfiable", "CounterSatisfiable")
    report = ntp_tf.check(text, result)
    assert (report.is_model, report.failures) == (True, [])


@pytest.mark.parametrize(
    ("model", "failure"),
    [
        (MODEL, "the negated conjecture is false in the model"),
        (MODEL.replace("& p(e2)", "& ~p(e2)"), "a is false in the model"),
        (MODEL.replace("1 = e2", "1 = e1"), "that objects differ is false in the model"),
        (MODEL.replace("& p(e2)", ""), "the model gives p(e2) no value"),
        (MODEL.replace("& p(e2)", "& p(e1)"), "the model gives p(e1) two values"),
        (MODEL.replace("1 = e2", "1 = e3"), "the value of 1 is not in its domain"),
    ],
)
def test_a_wrong_model_is_rejected(model, failure):
    assert ntp_tf.check(PROBLEM, model).failures == [failure]


def test_no_finite_model_holds_the_integers():
    problem = "tff(c, conjecture, ?[X: $int, Y: $int]: X != Y)."
    model = "tff(d, interpretation, ![X: $int]: X = 0)."
    assert "has arithmetic" in ntp_tf.check(problem, model).failures[0]


@pytest.mark.parametrize("value", [0, 1])
def test_cvc5_s_model_is_not_believed(prove, monkeypatch, value):
    lie = process.Reply(model=([1], {"_p": [value], "_a": [0]}))
    monkeypatch.setattr(process, "solve", lambda *_: lie)
    text = "fof(a, axiom, ![X]: p(X)). fof(c, conjecture, p(a))."
    assert prove(text, schedule=[Attempt(Mode.INSTANCES, FINITE)]).status == "Theorem"


def test_the_command_prints_a_model_and_checks_its_own_output(ntp, tmp_path):
    (problem := tmp_path / "cycle.p").write_text(CYCLE)
    (output := tmp_path / "output").write_text(ntp("prove", problem, "--time=20").stdout)
    assert "% SZS output start FiniteModel" in output.read_text()
    checked = ntp("check", problem, output)
    assert (checked.returncode, checked.stdout.startswith("Model verified")) == (0, True)
    assert (
        "interpretation" in json.loads(ntp("prove", problem, "--time=20", "--json").stdout)["model"]
    )
