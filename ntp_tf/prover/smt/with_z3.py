"""One search of Z3 for instances, inside `child.py`.

Z3's C functions are called as they are, since its Python classes take ten times as long to walk
a proof.
"""

import functools
import signal
from collections.abc import Iterator
from typing import Any

import z3

_CONTEXT = z3.Context(proof=True)
_C = _CONTEXT.ref()


def warm_up(script: str) -> None:
    next(findings(script, "instances", 60, 60), None)


def findings(script: str, wanted: str, seconds: float, at_most: float) -> Iterator[dict[str, Any]]:
    """Only instances can be `wanted`. The timer's signal ends this process."""
    signal.setitimer(signal.ITIMER_PROF, max(seconds, 1e-6))
    solver = z3.SimpleSolver(ctx=_CONTEXT)
    try:
        solver.from_string(script)
    except z3.Z3Exception as complaint:
        raise MemoryError if "memory" in str(complaint) else ValueError(complaint) from None
    if solver.check() == z3.unsat:
        signal.setitimer(signal.ITIMER_PROF, max(at_most, 1e-6))
        proof = solver.proof()
        yield {"instances": list(_instances(proof.as_ast()))}


def _instances(proof: Any) -> Iterator[tuple[list[str], str]]:
    """A clause that the proof uses and never instantiates is given with no terms."""
    pending, seen, asserted, instantiated = [proof], set(), [], set()
    while pending:
        step = pending.pop()
        rule, count = z3.Z3_get_app_decl(_C, step), z3.Z3_get_app_num_args(_C, step)
        kind = z3.Z3_get_decl_kind(_C, rule)
        if kind == z3.Z3_OP_PR_QUANT_INST:  # it concludes (or (not CLAUSE) INSTANCE)
            clause = functools.reduce(lambda t, _: z3.Z3_get_app_arg(_C, t, 0), range(3), step)
            variables = _variables(clause)
            terms = (z3.Z3_get_decl_ast_parameter(_C, rule, n) for n in range(len(variables)))
            instantiated.update(variables)
            yield variables, " ".join(map(_text, terms))
        elif kind == z3.Z3_OP_PR_ASSERTED:
            asserted.append(_variables(z3.Z3_get_app_arg(_C, step, 0)))
        elif kind != z3.Z3_OP_PR_BIND:
            for parent in (z3.Z3_get_app_arg(_C, step, n) for n in range(count - 1)):
                if parent.value not in seen:
                    seen.add(parent.value)
                    pending.append(parent)
    yield from ((names, "") for names in asserted if names and instantiated.isdisjoint(names))


def _variables(formula: Any) -> list[str]:
    if z3.Z3_get_ast_kind(_C, formula) != z3.Z3_QUANTIFIER_AST:
        return []
    count = z3.Z3_get_quantifier_num_bound(_C, formula)
    names = (z3.Z3_get_quantifier_bound_name(_C, formula, n) for n in range(count))
    return [z3.Z3_get_symbol_string(_C, name) for name in names]


def _text(term: Any) -> str:
    """On one line and without `let`, which Z3's own printer does not promise."""
    name = z3.Z3_get_symbol_string(_C, z3.Z3_get_decl_name(_C, z3.Z3_get_app_decl(_C, term)))
    count = z3.Z3_get_app_num_args(_C, term)
    arguments = " ".join(_text(z3.Z3_get_app_arg(_C, term, n)) for n in range(count))
    return f"({name} {arguments})" if count else str(name)
