"""Instance selection: an SMT solver proposes the ground instances of a slice that E is to refute.

A library proof is mostly type conditions and case splits over a few terms. E's superposition
drowns in those. cvc5 and Z3 instead substitute terms that they have met into the clauses, and give
the results to a SAT solver, which takes case splits in its stride.

Z3's search is steered by the premise model. Each clause has a cost, which is low if its premise is
likely to be needed. An instance costs that much more than the dearest term that it matched, and
passes its cost on to its new terms. Cheap instances are made first, so likely premises are applied
to each other's results many times over, and unlikely ones only to the goal's own terms.

Nothing that a solver says is trusted. It only names the terms; we make each instance from its
clause by substitution, and E finds the proof among the instances.
"""

import functools
import re
from collections.abc import Iterator, Sequence

from ntp_tf.logic.cursor import TptpError
from ntp_tf.logic.reader import parse_formula
from ntp_tf.logic.syntax import Term, atoms
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.clause_text import VARIABLE, sort_number, variable_of
from ntp_tf.prover.encoding import Slice
from ntp_tf.prover.smt import process
from ntp_tf.prover.strategies import INSTANTIATIONS, STEERED

# Symbols get a prefix, since `and` or `let` is SMT-LIB's own. Variables get their clause's number.
_SYMBOL = re.compile(r"\b[a-z]")
_APPLICATION = re.compile(r"(\w+)\(")
_ARBITRARY = re.compile(r"\(as @\w+ U\d+\)|@\w+")  # cvc5's own constants: any term will do


def propose(
    part: Slice, strategy: str, share: Budget, budget: Budget, memory_mb: int
) -> dict[str, str] | None:
    """Instance -> its clause, if a search within `share` finds enough for a refutation.

    Sorting out the instances that matter may take more of `budget`.
    """
    steered = STEERED.get(strategy)
    options = steered.options if steered else INSTANTIATIONS[strategy]
    text = "".join(script(part, options, budget))
    solver: process.Solver = "z3" if steered else "cvc5"
    found = process.solve(text, "instances", share, budget, memory_mb, solver).instances
    try:
        return None if found is None else dict(_instances(found, part))
    except TptpError:  # a term that nests deeper than we read
        return None


def script(part: Slice, options: Sequence[str], budget: Budget) -> Iterator[str]:
    """The clauses in SMT-LIB."""
    yield from (f"(set-option :{option})" for option in options)
    yield "(set-logic UF)"
    yield from (f"(declare-sort U{number} 0)" for number in range(part.sorts))
    for name, arguments, result in part.symbols:
        takes = " ".join(f"U{number}" for number in arguments)
        yield f"(declare-fun _{name} ({takes}) {'Bool' if result is None else f'U{result}'})"
    for number, clause in enumerate((*part.goals, *part.clauses)):
        if not number % 256:
            budget.tick()
        yield _assertion(clause, part.costs.get(clause)).replace("#", str(number))


def _assertion(clause: str, cost: int | None) -> str:
    """With `#` where the clause's number goes."""
    bound, body = _translated(clause)
    if bound and cost:
        body = f"(! {body} :weight {cost})"
    return f"(assert (forall ({bound}) {body}))" if bound else f"(assert {body})"


@functools.lru_cache(maxsize=1 << 12)
def _translated(clause: str) -> tuple[str, str]:
    if clause == "$false":
        return "", "false"
    text = VARIABLE.sub(r"\g<0>_#", _SYMBOL.sub(r"_\g<0>", clause))
    literals = []
    for literal in _APPLICATION.sub(r"(\1 ", text).replace(",", " ").split("|"):
        left, equals, right = literal.lstrip("~").partition("=")
        atom = f"(= {left.rstrip('!')} {right})" if equals else left
        literals.append(f"(not {atom})" if literal[0] == "~" or left[-1] == "!" else atom)
    body = f"(or {' '.join(literals)})" if literals[1:] else literals[0]
    names = dict.fromkeys(VARIABLE.findall(clause))
    return "".join(f"({name}_# U{sort_number(name)})" for name in names), body


def _instances(found: Sequence[tuple[list[str], str]], part: Slice) -> Iterator[tuple[str, str]]:
    """A solver simplifies a clause first, so some of its variables may get no term."""
    symbols, clauses = {one.name: one for one in part.symbols}, [*part.goals, *part.clauses]

    def text(term: Term, sort: int) -> str:
        if isinstance(term, str):
            return variable_of(term, sort)
        args = ",".join(map(text, term.args, symbols[term.symbol].arguments))
        return f"{term.symbol}({args})" if args else term.symbol

    for variables, row in found:
        names = [variable.rpartition("_")[0] for variable in variables]
        clause = clauses[int(variables[0].rpartition("_")[2])]
        terms = map(text, _terms(row) if row else (), map(sort_number, names))
        yield _substituted(clause, dict(zip(names, terms, strict=False))), clause


def _terms(row: str) -> Sequence[Term]:
    """`_a (_f _b)` as `a` and `f(b)`."""
    text = _ARBITRARY.sub("X0", row)
    text = re.sub(r"\b_", "", re.sub(r"\((\w+) ", r"\1(", text)).replace(" ", ",")
    (terms,) = atoms(parse_formula(f"terms({text})"))
    return terms.args


def _substituted(clause: str, values: dict[str, str]) -> str:
    return VARIABLE.sub(lambda variable: values.get(variable[0], variable[0]), clause)
