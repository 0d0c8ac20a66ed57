"""One search of cvc5, inside `child.py`."""

import itertools
import re
import signal
import time
from collections.abc import Iterator
from typing import Any

import cvc5

REPEAT = 4  # times the search's seconds, for its repetition: recording a proof slows it down
_BLOCK = re.compile(r"\(instantiations \(forall \(((?:\(X\w+ U\d+\) ?)+)\).*\n((?:  .*\n)+)")


def _solve(script: str, seconds: float) -> tuple[Any, Any, Any]:
    """The solver, its answer and the symbols. The timer's signal ends this process."""
    signal.setitimer(signal.ITIMER_PROF, max(seconds, 1e-6))
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "clauses")
    while not (command := parser.nextCommand()).isNull():
        if complaint := command.invoke(solver, parser.getSymbolManager()):
            raise MemoryError if "bad_alloc" in complaint else ValueError(complaint)
    return solver, solver.checkSat(), parser.getSymbolManager()


def _model(solver: Any, symbols: Any) -> tuple[list[int], dict[str, list[int]]]:
    """The size of each sort, and each symbol's values for all arguments in counting order."""
    terms = solver.getTermManager()
    domains = {sort: solver.getModelDomainElements(sort) for sort in symbols.getDeclaredSorts()}
    numbers = {element: n for domain in domains.values() for n, element in enumerate(domain)}
    numbers[terms.mkTrue()] = 1
    tables = {}
    for symbol in symbols.getDeclaredTerms():
        entries = [symbol]
        if symbol.getSort().isFunction():
            rows = itertools.product(
                *(domains[s] for s in symbol.getSort().getFunctionDomainSorts())
            )
            entries = [terms.mkTerm(cvc5.Kind.APPLY_UF, symbol, *row) for row in rows]
        tables[symbol.getSymbol()] = [numbers.get(solver.getValue(one), 0) for one in entries]
    return list(map(len, domains.values())), tables


def _instances(printed: str) -> Iterator[tuple[list[str], str]]:
    for binder, rows in _BLOCK.findall(printed):
        variables = re.findall(r"X\w+", binder)
        yield from ((variables, row.strip()[2:-2]) for row in rows.splitlines())


def warm_up(script: str) -> None:
    _solve(script, 60)


def findings(script: str, wanted: str, seconds: float, at_most: float) -> Iterator[dict[str, Any]]:
    """Ever better ones, of which the last that is made in time counts."""
    solver, answer, symbols = _solve(script, seconds)
    if answer.isSat():
        models = solver.getOption("produce-models") == "true"
        yield {"satisfiable": True, "model": _model(solver, symbols) if models else None}
    if not answer.isUnsat():
        return
    # Most searches fail, so only one that succeeded is repeated to learn what it needs.
    left = min(REPEAT * seconds, at_most - time.process_time())
    if wanted == "instances":
        recording = "(set-option :produce-proofs true)(set-option :dag-thresh 0)"
        recorder, answer, _ = _solve(recording + script, left)
        printed = (recorder if answer.isUnsat() else solver).getInstantiations().decode()
        yield {"instances": list(_instances(printed))}
        return
    assertions = solver.getAssertions()
    yield {"core": list(range(len(assertions)))}
    if len(assertions) > 1:
        recorder, answer, _ = _solve("(set-option :produce-unsat-cores true)" + script, left / 2)
        if answer.isUnsat():
            yield {"core": sorted(map(recorder.getAssertions().index, recorder.getUnsatCore()))}
