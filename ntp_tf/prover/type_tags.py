"""Searching without the type tags in which exports of higher-order logic wrap every term.

In `s(num, f(s(list(A), X)))` most symbols are types. They swamp E's weights and orderings, and
hide the triggers that Z3 matches. Both do several times better on `f(X)`. What they find there
may confuse types, so it only tells which few clauses to search again with their tags.
"""

import functools
import re
from collections.abc import Iterable
from dataclasses import replace

from ntp_tf.logic.syntax import App, Statement, Term, atoms
from ntp_tf.prover.encoding import Slice
from ntp_tf.prover.signature import Signature

INSPECTED = 16  # statements: the goal, and the best premises
_TOKEN = re.compile(r"\w+\(?|.")


def type_tag(statements: Iterable[Statement]) -> str | None:
    """The symbol, if every term in them is `tag(TYPE, VARIABLE)` or `tag(TYPE, f(TERMS))`."""
    terms: list[Term] = []
    for statement in statements:
        if statement.language == "tff":
            return None
        terms += (term for atom in atoms(statement.formula) for term in atom.args)
    outermost, tags = len(terms), set()
    for term in terms:  # which grows
        if isinstance(term, str) or len(term.args) != 2:
            return None
        tags.add(term.symbol)
        if isinstance(term.args[1], App):
            terms += term.args[1].args
    return tags.pop() if len(tags) == 1 and len(terms) > outermost else None


class Erasure:
    """A slice without its tags, which have the name `tag` in its clauses."""

    def __init__(self, part: Slice, tag: str) -> None:
        self._part = part
        self._erased = {clause: _erased(clause, tag) for clause in part.clauses}
        self.whole = replace(
            part,
            goals=[_erased(goal, tag) for goal in part.goals],
            clauses=list(dict.fromkeys(self._erased.values())),
            costs={_erased(clause, tag): cost for clause, cost in part.costs.items()},
        )

    @classmethod
    def of(cls, part: Slice, signature: Signature) -> "Erasure | None":
        tag = type_tag(part.statements[:INSPECTED])
        name = tag and signature.name_of(tag, 2)
        return cls(part, name) if name else None

    @property
    def unbounded(self) -> Slice:
        """Without what would make all terms equal, for a solver that does more than match."""
        kept = [clause for clause in self.whole.clauses if not _bounds_its_type(clause)]
        return replace(self.whole, clauses=kept)

    def core(self, used: Iterable[str]) -> Slice:
        """The goal and the clauses that became those `used`, as they were."""
        wanted = set(used)
        clauses = [clause for clause, erased in self._erased.items() if erased in wanted]
        return replace(self._part, clauses=clauses, costs={})


@functools.lru_cache(maxsize=1 << 12)
def _erased(clause: str, tag: str) -> str:
    kept: list[str] = []
    closing: list[str] = []  # what each open bracket is to be closed with
    tokens, opening = iter(_TOKEN.findall(clause)), f"{tag}("
    for token in tokens:
        if token == opening:
            depth = 0
            while (skipped := next(tokens)) != "," or depth:
                depth += (skipped[-1] == "(") - (skipped == ")")
            closing.append("")
        elif token == ")":
            kept.append(closing.pop())
        else:
            kept.append(token)
            if token[-1] == "(":
                closing.append(")")
    return "".join(kept)


def _bounds_its_type(clause: str) -> bool:
    """Like `X=true|~p(X)`, it equates a variable that no function is applied to."""
    literals = clause.split("|")
    sides = {side for one in literals if "=" in one and "!=" not in one for side in one.split("=")}
    terms = "|".join(one if "=" in one else one.partition("(")[2][:-1] for one in literals)
    return any(side[0] == "X" and not re.search(rf"[(,]{side}[,)]", terms) for side in sides)
