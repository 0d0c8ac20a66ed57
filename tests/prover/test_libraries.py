"""Proving and checking with more premises than one attempt takes."""

import pytest

import ntp_tf
from ntp_tf.inference.guide import ModelGuide
from ntp_tf.library import sources
from ntp_tf.library.library import Library
from ntp_tf.library.store import create_library
from ntp_tf.logic.problem import ProblemReader
from ntp_tf.logic.reader import parse
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.prover import Prover
from ntp_tf.prover.settings import Attempt, Mode

FACTS = "".join(f"fof(step{i}, axiom, ![X]: (p{i}(X) => p{i + 1}(f(X)))).\n" for i in range(1500))
GOAL = "fof(given, hypothesis, p700(a)). fof(goal, conjecture, ?[X]: p702(X)).\n"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (folder / "facts.ax").write_text(FACTS)
    create_library(sources.build(sources.Additions([folder / "facts.ax"]))[0], folder / "lib")
    return folder / "lib"


@pytest.mark.parametrize("mode", list(ntp_tf.Mode))
def test_a_goal_is_proved_from_its_hypotheses_and_the_library(library, mode):
    result = ntp_tf.prove(GOAL, library=library, mode=mode, time=30)
    assert sorted(result.premises) == ["given", "goal", "step700", "step701"]
    assert result.scored > 0
    assert ntp_tf.check(GOAL, result, library=library).ok
    assert not ntp_tf.check(GOAL, result).ok


def test_a_plain_problem_with_many_axioms_is_sliced():
    result = ntp_tf.prove(FACTS + GOAL, time=30)
    assert result.status is ntp_tf.Status.THEOREM
    assert "@" in result.method


def test_only_all_the_premises_can_give_a_model(library):
    false = "fof(goal, conjecture, p702(a)).\n"
    assert ntp_tf.prove(false, library=library, time=30).status is ntp_tf.Status.GAVE_UP
    assert ntp_tf.prove(FACTS + false, time=30).status is ntp_tf.Status.COUNTER_SATISFIABLE


def test_a_large_slice_that_saturates_has_all_the_premises_tried_next():
    schedule = [Attempt(premises=64), Attempt(Mode.HYBRID, premises=128), Attempt()]
    prover = Prover(ModelGuide(selector="signals"), seconds=60, schedule=schedule)
    problem = ProblemReader().parse(FACTS + "fof(goal, conjecture, p702(a)).", "false")
    result = prover.prove(lambda _: problem, "false")
    assert result.status is ntp_tf.Status.COUNTER_SATISFIABLE
    assert result.scored == 0


def test_a_goal_in_a_mizar_order_may_use_only_earlier_facts(tmp_path):
    facts = parse("fof(early, axiom, p(a)). fof(late, axiom, q(a)).")
    create_library(
        Library.empty(["early", "goal", "late"]).with_statements(facts), tmp_path / "lib"
    )
    placed, free = (f"fof({name}, conjecture, q(a))." for name in ("goal", "other"))
    assert not ntp_tf.prove(placed, library=tmp_path / "lib").status.proved
    proof = ntp_tf.prove(free, library=tmp_path / "lib").proof
    assert ntp_tf.check(free, proof, library=tmp_path / "lib").ok
    (failure,) = ntp_tf.check(
        placed, proof.replace("other", "goal"), library=tmp_path / "lib"
    ).failures
    assert "late" in failure


def test_included_axioms_are_ranked_as_a_library_of_them_is(library, tmp_path):
    goal = "fof(goal, conjecture, p700(a) => ?[X]: p702(X)).\n"
    (tmp_path / "query.p").write_text(f"include('{library.parent / 'facts.ax'}').\n{goal}")
    reader, budget = ProblemReader(), Budget(60)
    included = ModelGuide(None).premises(reader.read(tmp_path / "query.p"), 1024, budget)
    stored = ModelGuide(None, library).premises(reader.parse(goal, "query"), 1024, budget)
    assert list(included.scores) == pytest.approx(list(stored.scores))


def test_e_alone_first_gets_the_best_of_very_many_axioms():
    assert ntp_tf.prove(FACTS + GOAL, mode="e", time=30).method == "e:auto@1024"
