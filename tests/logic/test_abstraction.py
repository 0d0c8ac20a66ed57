from hypothesis import given, settings

from ntp_tf.logic.abstraction import abstracted
from ntp_tf.logic.clausify import clausify
from ntp_tf.logic.entailment import Answer, _Query
from ntp_tf.logic.syntax import Not
from tests.formulas import formulas

SMALL = formulas(functions=(), size=6)


@settings(max_examples=150)
@given(SMALL, SMALL)
def test_nothing_new_follows(premise, conclusion):
    if _Query([*abstracted([premise]), Not(conclusion)]).z3(1) is Answer.FOLLOWS:
        assert _Query([premise, Not(conclusion)]).z3(1) is not Answer.DOES_NOT_FOLLOW


@settings(max_examples=60)
@given(formulas(size=10))
def test_the_clauses_of_a_formula_still_follow(formula):
    for clause in clausify(formula):
        premises = abstracted([formula, *(made.axiom for made in clause.introductions)])
        assert _Query([*premises, Not(clause.formula)]).spass(20) is Answer.FOLLOWS
