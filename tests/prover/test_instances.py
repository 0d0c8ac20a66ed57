import psutil
import pytest

from ntp_tf.errors import SetupError
from ntp_tf.inference.guide import ModelGuide
from ntp_tf.logic.derivation import source_of
from ntp_tf.logic.szs import Status
from ntp_tf.prover import attempts, strategies
from ntp_tf.prover.eprover import EProver
from ntp_tf.prover.guidance import Premises
from ntp_tf.prover.prover import Prover
from ntp_tf.prover.settings import Attempt, Mode, Settings
from ntp_tf.prover.smt import process
from ntp_tf.prover.strategies import INSTANTIATIONS, STEERED

SUBSETS = """
fof(subset, axiom, ![A,B]: (subset(A,B) <=> ![X]: (in(X,A) => in(X,B)))).
fof(meet, axiom, ![X,A,B]: (in(X,meet(A,B)) <=> (in(X,A) & in(X,B)))).
fof(idle, axiom, ![X]: ~in(X,empty)).
fof(goal, conjecture, ![A,B]: subset(meet(A,B),meet(B,A))).
"""


@pytest.mark.parametrize("strategy", [*INSTANTIATIONS, *STEERED])
def test_a_proof_states_each_instance_and_only_the_premises_that_it_needs(prove, strategy):
    result = prove(SUBSETS, schedule=[Attempt(Mode.INSTANCES, strategy)])
    assert (result.status, result.method) == (Status.THEOREM, f"instances:{strategy}")
    assert sorted(result.premises) == ["goal", "meet", "subset"]
    assert "instantiate" in [source_of(step).detail for step in result.steps]


@pytest.mark.parametrize(
    "text",
    [
        # Words of SMT-LIB, and names that end like our numbered variables.
        "fof(a, axiom, ![X]: (and(X) => let(not(X,true), aX1_2))). fof(b, axiom, and(distinct))."
        "fof(c, conjecture, let(not(distinct,true), aX1_2)).",
        # No constant to instantiate with.
        "fof(a, axiom, ![X]: p(X)). fof(c, conjecture, ?[X]: p(f(X))).",
        # The only constant is the Skolem symbol of a formula that the proof does not need.
        "fof(a, axiom, ![X]: p(X)). fof(b, axiom, ?[X]: q(X)). fof(c, conjecture, ?[X]: p(X)).",
        # cvc5 solves for the variable instead of instantiating it.
        "fof(a, axiom, ![X]: (X = a => p(X))). fof(c, conjecture, p(a)).",
        "fof(a, axiom, ![X]: (p(X) => X = 1)). fof(c, conjecture, ~p(2)).",
        "fof(c, conjecture, ![X]: X = X).",
        "fof(a, axiom, ![X]: ('a b'(X) | $false)). fof(c, conjecture, 'a b'(\"|\")).",
    ],
)
def test_awkward_clauses(prove, text):
    result = prove(text, Mode.INSTANCES)
    assert (result.status, result.method) == (Status.THEOREM, "instances")


@pytest.mark.parametrize(
    "text",
    [
        # The terms must reach the right variables.
        "fof(a, axiom, ![X,Y,Z]: p(Z,f(X),Y)). fof(c, conjecture, p(a,f(g(b,a)),c)).",
        # Z3 solves for one variable, or for all.
        "fof(a, axiom, ![X,Y]: (X = f(Y) => p(X,Y))). fof(c, conjecture, p(f(a),a)).",
        "fof(a, axiom, ![X]: (X = a => p(X))). fof(c, conjecture, p(a)).",
        "tff(s, type, s: $tType). tff(a, type, a: s). tff(p, type, p: (s * $i) > $o)."
        "tff(h, axiom, ![X: s, Y]: p(X,Y)). tff(c, conjecture, p(a,b)).",
    ],
)
def test_instances_are_read_from_z3s_proof(prove, text):
    assert prove(text, schedule=[Attempt(Mode.INSTANCES, "ranked")]).method == "instances:ranked"


@pytest.mark.parametrize(
    ("score", "steering", "found"), [(0, True, True), (-8, True, False), (-8, False, True)]
)
def test_only_a_premise_that_the_model_favours_is_applied_many_times_over(score, steering, found):
    steps = " & ".join(f"![X]: (q{n}(X) => q{n + 1}(g(X)))" for n in range(5))
    text = f"fof(s, axiom, {steps}). fof(z, axiom, q0(a)). fof(c, conjecture, ?[X]: q5(X))."

    class Guide(ModelGuide):
        def premises(self, problem, top, budget):
            return Premises(problem.axioms, True, [score, 0])

    guide = Guide(None, search=Settings(steering=steering))
    prover = Prover(guide, seconds=20, schedule=[Attempt(Mode.INSTANCES, "scored-deep")])
    assert (prover.prove_text(text).method == "instances:scored-deep") == found


def test_a_limit_on_clauses_stops_z3(prove):
    endless = "fof(a, axiom, ![X,Y]: ((p(X) & p(Y)) => p(f(X,Y))))"
    text = f"{endless}. fof(b, axiom, p(a) & p(b) & p(c)). fof(c, conjecture, q)."
    result = prove(text, schedule=[Attempt(Mode.INSTANCES, "ranked-deep")], clauses=200)
    assert result.status is Status.GAVE_UP


def test_nothing_that_cvc5_claims_is_believed(prove, monkeypatch):
    monkeypatch.setattr(attempts, "propose", lambda *_: {})
    result = prove("fof(a, axiom, ![X]: p(X)). fof(c, conjecture, q).", Mode.INSTANCES)
    assert (result.status, result.method) == (Status.COUNTER_SATISFIABLE, "e:auto")


@pytest.mark.parametrize("megabytes", [16, 64])
def test_cvc5_out_of_memory_only_ends_its_attempt(prove, megabytes):
    assert prove(SUBSETS, Mode.INSTANCES, e=EProver(megabytes)).method != "instances"


def test_a_broken_cvc5_is_an_error_with_its_message(prove, monkeypatch):
    monkeypatch.setitem(INSTANTIATIONS, strategies.MATCH, ("enum-inst maybe",))
    with pytest.raises(SetupError, match=r"cvc5 failed: .*maybe"):
        prove(SUBSETS, Mode.INSTANCES)


def test_one_process_serves_every_search_and_is_replaced_if_it_is_killed(prove):
    def servers():
        return [one for one in psutil.Process().children() if str(process.CHILD) in one.cmdline()]

    process.stop_idle()
    assert [prove(SUBSETS, Mode.INSTANCES).method for _ in range(2)] == ["instances"] * 2
    (server,) = servers()
    server.kill()
    assert prove(SUBSETS, Mode.INSTANCES).status is Status.THEOREM
    assert prove(SUBSETS, Mode.INSTANCES).method == "instances"
    process.stop_idle()
    assert not servers()


def test_preloading_leaves_both_solvers_waiting():
    process.stop_idle()
    process.preload(2000)
    commands = [one.cmdline() for one in psutil.Process().children()]
    assert sorted(c[-2] for c in commands if str(process.CHILD) in c) == ["cvc5", "z3"]
