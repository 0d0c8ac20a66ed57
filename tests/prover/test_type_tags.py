import pytest

from ntp_tf.errors import InputError
from ntp_tf.logic.problem import parse_statements
from ntp_tf.logic.szs import Status
from ntp_tf.prover.encoding import Slice
from ntp_tf.prover.settings import Attempt, Mode, Settings
from ntp_tf.prover.type_tags import Erasure, type_tag

ERASED = [
    Attempt(Mode.E, "mizar", erased=True),
    Attempt(Mode.INSTANCES, "ranked", erased=True),
    Attempt(Mode.INSTANCES, "match", erased=True),
]
EVEN = """
fof(zero, axiom, p(s(bool,even(s(num,zero))))).
fof(step, axiom, ![N]: (p(s(bool,even(s(num,N)))) => p(s(bool,even(s(num,skip(s(num,N)))))))).
fof(same, axiom, ![A,X]: s(A,id(s(A,X))) = s(A,X)).
"""


def goal(formula):
    return f"fof(goal, conjecture, {formula})."


@pytest.mark.parametrize(
    ("formula", "tag"),
    [
        ("![X]: p(s(bool,f(s(list(num),X))))", "s"),
        ("![X]: 'has type'(t,f('has type'(t,X))) = 'has type'(t,X)", "'has type'"),
        ("![X]: p(s(bool,f(X)))", None),
        ("![X]: p(s(bool,f(t(num,X))))", None),
        ("![X,Y]: times(X,Y) = times(Y,X)", None),
        ("![X,Y,Z]: times(X,times(Y,Z)) = times(times(X,Y),Z)", None),
        ("q", None),
    ],
)
def test_a_tag_is_a_symbol_that_wraps_every_term(formula, tag):
    assert type_tag(parse_statements(goal(formula))) == tag


def test_erasing_keeps_the_terms_and_the_core_has_every_clause_that_became_a_used_one():
    clauses = ["p(s(bool,is(s(fun(X1,list(X2)),X3),s(X1,c))))", "p(s(bool,is(s(a,X3),s(b,c))))"]
    part = Slice(["s(num,sk1(X1,X2))!=s(num,ss(s(num,c)))"], [*clauses, "q"], False, [])
    erasure = Erasure(part, "s")
    assert erasure.whole.goals == ["sk1(X1,X2)!=ss(c)"]
    assert erasure.whole.clauses == ["p(is(X3,c))", "q"]
    core = erasure.core(["p(is(X3,c))"])
    assert (core.goals, core.clauses) == (part.goals, clauses)


def test_clauses_that_would_make_all_terms_equal_can_be_left_out():
    bounding = ["X1=true|X1=false", "X1=true|~p(X1)", "p(X1)|p(X2)|X1=X2", "X1=one"]
    harmless = ["id(X1)=X1", "X1=nil|X1=cons(hd(X1),tl(X1))", "X1!=true|p(X1)"]
    assert Erasure(Slice([], [*bounding, *harmless], False, []), "s").unbounded.clauses == harmless


@pytest.mark.parametrize("attempt", ERASED, ids=lambda attempt: attempt.label)
def test_the_proof_of_an_erased_search_is_about_the_tagged_formulas(prove, attempt):
    text = EVEN + goal("p(s(bool,even(s(num,skip(s(num,id(s(num,zero))))))))")
    result = prove(text, schedule=[attempt])
    assert (result.status, result.method) == (Status.THEOREM, attempt.label)


@pytest.mark.parametrize("attempt", ERASED, ids=lambda attempt: attempt.label)
def test_a_refutation_that_confuses_types_proves_nothing(prove, attempt):
    result = prove(EVEN + goal("p(s(bool,even(s(int,zero))))"), schedule=[attempt], seconds=2)
    assert not result.status.proved


def test_an_erased_slice_that_saturates_does_not_make_the_goal_false(prove):
    cases = "fof(cases, axiom, ![X]: s(one,X) = s(one,unit))."
    text = cases + goal("s(one,f(s(one,a))) = s(one,b)")
    assert prove(text, schedule=ERASED[:1]).method == "e:auto"


def test_without_tags_an_erased_attempt_is_a_plain_one(prove):
    result = prove("fof(a, axiom, p(a)). " + goal("?[X]: p(X)"), schedule=ERASED[:1])
    assert (result.status, result.method) == (Status.THEOREM, "e:mizar+erased")


@pytest.mark.parametrize(
    ("term", "method"), [("s(num,{})", "e:lpo+erased"), ("other({})", "e:kbo")]
)
def test_auto_has_its_own_schedule_for_many_premises_with_tags(prove, monkeypatch, term, method):
    monkeypatch.setattr("ntp_tf.prover.schedule._LARGE_OPENING", ())
    atom = f"p({term.format('f{}(' + term + ')')})".format
    text = "".join(f"fof(a{n}, axiom, ![X]: {atom(n, 'X')}). " for n in range(250))
    settings = Settings(
        large=(Attempt(Mode.E, "kbo"),), tagged=(Attempt(Mode.E, "lpo", erased=True),)
    )
    assert prove(text + goal(atom(7, "c")), Mode.AUTO, settings=settings).method == method


@pytest.mark.parametrize(
    "attempt", [{"mode": "hybrid"}, {"mode": "instances", "strategy": "finite"}]
)
def test_rounds_and_finite_models_cannot_do_without_tags(attempt):
    with pytest.raises(InputError, match="without tags"):
        Settings.of({"tagged": [{**attempt, "erased": True}]})
