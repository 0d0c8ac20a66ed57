"""Deciding with Z3, a prover that shares nothing with E, whether a step follows."""

from collections.abc import Sequence
from enum import Enum

import z3

from ntp_tf.logic.syntax import App, Binary, Formula, Junction, Not, Term, is_distinct, subformulas

_CONNECTIVES = {"&": "and", "|": "or", "=>": "=>", "<=>": "=", "!": "forall", "?": "exists"}
_BUILT_IN = {"=": "=", "$true": "true", "$false": "false"}


class Answer(Enum):
    FOLLOWS = "follows"
    DOES_NOT_FOLLOW = "does not follow from its parents"
    UNKNOWN = "could not be verified in time"


def entails(premises: Sequence[Formula], conclusion: Formula, seconds: float) -> Answer:
    """Different numerals and distinct objects are taken to be unequal, as TPTP has it."""
    script = _Script()
    asserted = [script.formula(formula) for formula in (*premises, Not(conclusion))]
    if len(script.distinct) > 1:
        asserted.append(f"(distinct {' '.join(script.distinct)})")
    text = "".join([*script.declarations, *(f"(assert {one})" for one in asserted)])
    solver = z3.SimpleSolver()
    solver.set(timeout=int(1000 * seconds))
    solver.from_string(text)
    answer = solver.check()
    if answer == z3.unknown:
        return Answer.UNKNOWN
    return Answer.FOLLOWS if answer == z3.unsat else Answer.DOES_NOT_FOLLOW


class _Script:
    """SMT-LIB text over one sort. Symbols are numbered, so no user's text reaches the solver."""

    def __init__(self) -> None:
        self.declarations = ["(declare-sort U 0)"]
        self.distinct: list[str] = []
        self._names: dict[tuple[str, int, str], str] = {}

    def formula(self, formula: Formula) -> str:
        if isinstance(formula, App):
            return self._term(formula, "Bool")
        if isinstance(formula, Not):
            return f"(not {self.formula(formula.body)})"
        if isinstance(formula, Junction | Binary):
            parts = " ".join([self.formula(part) for part in subformulas(formula)])
            return f"({_CONNECTIVES[formula.connective]} {parts})"
        variables = "".join(f"(?{variable} U)" for variable in formula.variables)
        return f"({_CONNECTIVES[formula.quantifier]} ({variables}) {self.formula(formula.body)})"

    def _term(self, term: Term, sort: str = "U") -> str:
        if isinstance(term, str):
            return f"?{term}"
        name = _BUILT_IN.get(term.symbol) or self._declare(term.symbol, len(term.args), sort)
        return f"({name} {' '.join([self._term(arg) for arg in term.args])})" if term.args else name

    def _declare(self, symbol: str, arity: int, sort: str) -> str:
        if (symbol, arity, sort) not in self._names:
            name = self._names[symbol, arity, sort] = f"f{len(self._names)}"
            self.declarations.append(f"(declare-fun {name} ({'U ' * arity}) {sort})")
            if is_distinct(symbol):
                self.distinct.append(name)
        return self._names[symbol, arity, sort]
