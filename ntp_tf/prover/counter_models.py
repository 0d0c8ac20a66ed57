"""Finite models of a slice. cvc5 proposes one, and it counts only if we find the formulas true."""

import itertools
from collections.abc import Sequence

from ntp_tf.logic.finite_model import FiniteModel, can_evaluate
from ntp_tf.logic.sorts import applications, applied, instance_type, names_in, sorts_in
from ntp_tf.logic.syntax import App, Term, Type, variable_names
from ntp_tf.prover.budget import Budget, OutOfBudgetError
from ntp_tf.prover.encoding import Slice
from ntp_tf.prover.instances import script
from ntp_tf.prover.signature import Signature
from ntp_tf.prover.smt import process

# It looks for a model of one element, then of two and so on.
_OPTIONS = ("finite-model-find true", "produce-models true")


def find_model(
    part: Slice, signature: Signature, share: Budget, checking: Budget, memory_mb: int
) -> FiniteModel | None:
    if not part.exact or not all(can_evaluate(one.formula) for one in part.statements):
        return None
    text = "".join(script(part, _OPTIONS, checking))
    if not (found := process.solve(text, "core", share, share, memory_mb).model):
        return None
    try:
        model = _model(part, signature, *found, checking)
        return None if any(model.false_among(part.statements, checking.tick)) else model
    except OutOfBudgetError:  # only this share: the search may have more
        return None


def _model(
    part: Slice,
    signature: Signature,
    sizes: Sequence[int],
    tables: dict[str, list[int]],
    budget: Budget,
) -> FiniteModel:
    """Over the formulas' own symbols. One that is in no clause may have any value."""
    formulas = [statement.formula for statement in part.statements]
    taken = set().union(*map(names_in, part.statements))
    names = itertools.filterfalse(taken.__contains__, variable_names("e"))
    size_of, model = dict(zip(signature.sorts, sizes, strict=False)), FiniteModel()
    for sort in dict.fromkeys(itertools.chain(*map(sorts_in, formulas))):
        elements = itertools.islice(names, size_of.get(sort, 1))
        model.domains[sort] = [applied(name, (), Type((), sort)) for name in elements]

    def key(term: App, is_atom: bool) -> tuple[str, Type]:
        return term.symbol, instance_type(term, is_atom=is_atom)

    known = {}
    for name, arguments, result in part.symbols:
        blanks: tuple[Term, ...] = ("X",) * len(arguments)
        known[key(signature.applied(name, blanks), result is None)] = tables[f"_{name}"]
    uses = {key(*use): use for formula in formulas for use in applications(formula)}
    for (symbol, kind), (term, is_atom) in uses.items():
        rows = itertools.product(*(model.domains[sort] for sort in kind.arguments))
        for row, value in zip(rows, known.get((symbol, kind), itertools.repeat(0)), strict=False):
            budget.tick()
            if is_atom:
                model.predicates[App(symbol, row, term.type)] = bool(value)
            else:
                model.functions[App(symbol, row, term.type)] = model.domains[kind.result][value]
    return model
