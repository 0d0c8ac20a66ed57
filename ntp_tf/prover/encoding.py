"""A problem as clause text, for E, cvc5 and the networks.

An attempt works on a slice: the goal and some of the premises. A formula is clausified when a
slice first needs it, since most of a library never is. Each clause remembers where it came from,
so that a refutation of the clauses can be turned into a proof from the user's formulas.

A polymorphic formula is first replaced by those of its instances that suit the slice.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from msgspec import structs

from ntp_tf.logic.clausify import Clause, Introduction, clausify
from ntp_tf.logic.distinct import differences
from ntp_tf.logic.polymorphism import Schema, instantiations
from ntp_tf.logic.problem import Problem
from ntp_tf.logic.sorts import NUMBERS, boolean_axioms, objects_in, sorts_in
from ntp_tf.logic.syntax import (
    BOOLEAN,
    DISTINCT,
    SORT,
    App,
    Formula,
    Not,
    Statement,
    Term,
    atoms,
)
from ntp_tf.logic.unification import Substitution
from ntp_tf.prover.clause_text import Symbol
from ntp_tf.prover.eprover import Job
from ntp_tf.prover.signature import Signature

# Recorded with models. Raise it when the clauses of a given formula change.
CLAUSIFICATION = 2
MAX_AXIOM_TEXT = 1 << 16  # characters; a network is sent them with every clause


@dataclass(frozen=True)
class Slice:
    """The clauses of the goal and of some premises."""

    goals: list[str]
    clauses: list[str]
    complete: bool  # nothing of the problem is left out
    symbols: list[Symbol]
    sorts: int = 1
    statements: Sequence[Statement] = ()  # whose clauses these are
    polymorphic: bool = False  # some are only instances of the premises
    arithmetic: bool = False  # which the clauses do not explain
    booleans: bool = False  # as terms
    costs: Mapping[str, int] = field(default_factory=dict)  # of the clauses' instances, for Z3

    @property
    def exact(self) -> bool:
        """Whether a model of the clauses is one of the premises."""
        return not (self.polymorphic or self.arithmetic)

    def job(self, *arguments: Any, **limits: Any) -> Job:
        return replace(Job(*arguments, **limits), typed=self.symbols, sorts=self.sorts)

    @property
    def precedence(self) -> list[str]:
        """Greatest first: by arity, and then the later met, so the goal's symbols are least."""
        by_arity = sorted(self.symbols, key=lambda symbol: len(symbol.arguments))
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


@dataclass
class _Entry:
    """What has been worked out about one statement."""

    statement: Statement  # held, so that its id stays its own
    texts: list[str] | None = None
    instances: dict[frozenset[tuple[str, Term]], Statement] = field(default_factory=dict)

    @cached_property
    def size(self) -> int:
        found = atoms(self.statement.formula)
        return sum(len(atom.args) if atom.symbol == DISTINCT else 1 for atom in found)

    @cached_property
    def objects(self) -> list[App]:
        return objects_in(self.statement.formula)

    @cached_property
    def sorts(self) -> set[Term]:
        return set(sorts_in(self.statement.formula)) if self.statement.language == "tff" else set()

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.statement.formula)


class Encoding:
    """The clauses of one problem, and the names of its symbols."""

    def __init__(self, problem: Problem, tick: Callable[[], None] = lambda: None) -> None:
        self.problem = problem
        self.signature = Signature()
        # A clause's statement is None if it holds by definition: of objects, or of Boolean terms.
        self.origins: dict[str, tuple[Statement | None, Clause]] = {}
        self.mentioned_by: dict[str, Statement] = {}  # for each numeral and distinct object
        # By the id of an instance of a polymorphic formula: that formula, and its new sorts.
        self.generalisations: dict[int, tuple[Statement, Sequence[Introduction]]] = {}
        self._tick = tick
        self._spare_tags = itertools.count()
        self._entries: dict[int, _Entry] = {}
        self._given: dict[Formula, list[str]] = {}
        self._introductions: dict[str, Introduction] = {}
        self.negation = None
        if problem.conjectures:
            goal = problem.conjecture("negation")
            self.negation = structs.replace(
                goal, role="negated_conjecture", formula=Not(goal.formula)
            )
        stated = problem.negated_conjectures
        self._goals = [self.negation, *stated] if self.negation else stated

    def slice(self, premises: Sequence[Statement], *, complete: bool) -> Slice:
        stated = [*self._goals, *premises]
        instances = self._instances(stated)
        goals, given = (list(itertools.chain(*instances[:n])) for n in (len(self._goals), None))
        polymorphic = any(SORT in self._entry(one).sorts for one in stated)
        sorts = set().union(*(self._entry(one).sorts for one in given))
        texts = dict.fromkeys(text for goal in goals for text in self._clauses(goal))
        clauses = dict.fromkeys(text for one in given for text in self._clauses(one))
        clauses |= dict.fromkeys(self._by_definition(given, BOOLEAN in sorts))
        others, signature = [text for text in clauses if text not in texts], self.signature
        names = list(signature.symbols.values()), len(signature.sorts)
        arithmetic = not sorts.isdisjoint(NUMBERS)
        return Slice(
            list(texts), others, complete, *names, given, polymorphic, arithmetic, BOOLEAN in sorts
        )

    def costs(self, premises: Sequence[Statement], each: Sequence[int]) -> dict[str, int]:
        """A clause costs as much as the first premise that has it."""
        pairs = zip(self.clauses_of_each(premises), each, strict=True)
        return {text: cost for texts, cost in reversed(list(pairs)) for text in texts}

    def clauses_of_each(self, premises: Sequence[Statement]) -> list[list[str]]:
        instances = self._instances([*self._goals, *premises])[len(self._goals) :]
        return [[text for one in own for text in self._clauses(one)] for own in instances]

    def size(self, statement: Statement) -> int:
        """Its number of atoms, which is known long before its clauses are."""
        return self._entry(statement).size

    def _entry(self, statement: Statement) -> _Entry:
        if id(statement) not in self._entries:
            self._tick()
            self._entries[id(statement)] = _Entry(statement)
        return self._entries[id(statement)]

    def _clauses(self, statement: Statement) -> list[str]:
        entry = self._entry(statement)
        if entry.texts is None:
            tag = "" if statement is self.negation else None
            entry.texts = self._clausified(statement.formula, tag, statement)
        return entry.texts

    def _instances(self, statements: Sequence[Statement]) -> list[list[Statement]]:
        entries = list(map(self._entry, statements))
        if not any(SORT in entry.sorts for entry in entries):
            return [[statement] for statement in statements]
        chosen = instantiations([entry.schema for entry in entries], self._tick)
        pairs = zip(entries, chosen, strict=True)
        return [[self._instance(entry, values) for values in own] for entry, own in pairs]

    def _instance(self, entry: _Entry, values: Substitution) -> Statement:
        if SORT not in entry.sorts:
            return entry.statement
        if (key := frozenset(values.items())) not in entry.instances:
            made = structs.replace(entry.statement, formula=entry.schema.instance(values))
            entry.instances[key] = made
            self.generalisations[id(made)] = entry.statement, entry.schema.introductions
        return entry.instances[key]

    def _by_definition(self, statements: Sequence[Statement], has_booleans: bool) -> list[str]:
        """Objects are taken from the formulas, as one in a tautology is in no clause."""
        mentions = {name: one for one in statements for name in self._entry(one).objects}
        self.mentioned_by = {name.symbol: one for name, one in mentions.items()} | self.mentioned_by
        formulas = differences(mentions)
        if has_booleans:
            formulas += boolean_axioms([statement.formula for statement in statements])
        for formula in formulas:
            if formula not in self._given:
                self._given[formula] = self._clausified(formula, None, None)
        return [text for formula in formulas for text in self._given[formula]]

    def _clausified(self, formula: Formula, tag: str | None, origin: Statement | None) -> list[str]:
        self._tick()
        clauses = clausify(formula, tag, self._tick)
        if not self._claim(clauses):  # two formulas have the same short digest
            clauses = clausify(formula, f"_{next(self._spare_tags):09x}", self._tick)
        return [self._register(origin, clause) for clause in clauses]

    def _claim(self, clauses: list[Clause]) -> bool:
        """Reserve the clauses' new symbols. False if one already means something else."""
        introductions = {id(made): made for clause in clauses for made in clause.introductions}
        return all(
            self._introductions.setdefault(symbol, made) == made
            for made in introductions.values()
            for symbol in made.symbols
        )

    def _register(self, statement: Statement | None, clause: Clause) -> str:
        text = self.signature.clause_text(clause)
        self.origins.setdefault(text, (statement, clause))
        return text
