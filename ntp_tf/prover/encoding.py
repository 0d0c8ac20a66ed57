"""A problem as clause text for E, remembering where each clause came from."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ntp_tf.logic.clausify import Clause, Introduction, clausify
from ntp_tf.logic.problem import Problem, conjunction
from ntp_tf.logic.syntax import App, Not, Statement
from ntp_tf.prover.signature import Signature, Symbol

# Recorded with models. Raise it when the clauses of a given formula change.
CLAUSIFICATION = 1
# Distinct objects are told apart pair by pair, so their number has to be bounded.
MAX_DISTINCT = 200
MAX_AXIOM_TEXT = 1 << 16  # characters; a network is sent them with every clause


@dataclass(frozen=True)
class Slice:
    """The clauses of the goal and of some premises."""

    goals: list[str]
    clauses: list[str]
    complete: bool  # nothing of the problem is left out, so saturation decides it
    symbols: list[Symbol]

    @property
    def precedence(self) -> list[str]:
        """Greatest first: by arity, and then the later met, so the goal's symbols are least."""
        by_arity = sorted(self.symbols, key=lambda symbol: symbol.arity)
        return [symbol.name for symbol in reversed(by_arity)]

    @property
    def conjecture_text(self) -> str:
        """The negated conjecture as the clause networks read it."""
        return _conjunction(self.goals)

    @property
    def axioms_text(self) -> str:
        return axioms_text(self.clauses)


def axioms_text(clauses: Sequence[str]) -> str:
    """As many of the first as fit, which after ranking are the best, written as a conjecture is."""
    ends = itertools.accumulate(len(clause) + len("&()") for clause in clauses)
    count = sum(1 for _ in itertools.takewhile(lambda end: end <= MAX_AXIOM_TEXT, ends))
    return _conjunction(clauses[:count])


def _conjunction(clauses: Sequence[str]) -> str:
    return "&".join(f"({clause})" for clause in clauses)


class Encoding:
    """Clausifies each formula of one problem at most once, when a slice first needs it."""

    def __init__(self, problem: Problem, tick: Callable[[], None] = lambda: None) -> None:
        self.problem = problem
        self.signature = Signature()
        # A clause's statement is None if it only says that two distinct objects differ.
        self.origins: dict[str, tuple[Statement | None, Clause]] = {}
        self._tick = tick
        self._texts: dict[int, tuple[Statement, list[str]]] = {}
        self._introductions: dict[str, Introduction] = {}
        self.negation = None
        if problem.conjectures:
            negated = Not(conjunction(problem.conjectures))
            self.negation = Statement("negation", "negated_conjecture", negated)
        stated = problem.negated_conjectures
        self._goals = [self.negation, *stated] if self.negation else stated

    def slice(self, premises: Sequence[Statement], *, complete: bool) -> Slice:
        goals = dict.fromkeys(text for goal in self._goals for text in self._clauses(goal))
        clauses = dict.fromkeys(text for premise in premises for text in self._clauses(premise))
        distinct = self.signature.distinct
        for pair in itertools.combinations(map(App, distinct[:MAX_DISTINCT]), 2):
            clauses[self._register(None, Clause(((False, App("=", pair)),)))] = None
        others = [text for text in clauses if text not in goals]
        complete = complete and len(distinct) <= MAX_DISTINCT
        return Slice(list(goals), others, complete, self.signature.declared())

    def _clauses(self, statement: Statement) -> list[str]:
        if id(statement) not in self._texts:
            self._tick()
            tag = "" if statement is self.negation else None
            clauses = clausify(statement.formula, tag, self._tick)
            if not self._claim(clauses):  # two formulas have the same short digest
                clauses = clausify(statement.formula, f"_{len(self._texts):09x}", self._tick)
            texts = [self._register(statement, clause) for clause in clauses]
            self._texts[id(statement)] = statement, texts  # held, so that its id stays its own
        return self._texts[id(statement)][1]

    def _claim(self, clauses: list[Clause]) -> bool:
        """Reserve the clauses' new symbols. False if one already means something else."""
        introductions = {id(made): made for clause in clauses for made in clause.introductions}
        return all(
            self._introductions.setdefault(symbol, made) == made
            for made in introductions.values()
            for symbol in made.symbols
        )

    def _register(self, statement: Statement | None, clause: Clause) -> str:
        text = self.signature.clause_text(clause.literals)
        self.origins.setdefault(text, (statement, clause))
        return text
