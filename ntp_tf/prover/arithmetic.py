"""Slices with arithmetic, of which E knows nothing, or with Boolean terms, which drown it.

cvc5 gets the formulas as they stand, and names those that contradict each other. They become the
parents of one step, so Z3 must find them contradictory too, as it will when the proof is checked.
A slice is called satisfiable only if both solvers say so.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ntp_tf.logic import z3_program
from ntp_tf.logic.smtlib import Script
from ntp_tf.logic.syntax import FALSE, Not, Statement
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.encoding import Slice
from ntp_tf.prover.smt import process
from ntp_tf.prover.strategies import FINITE, INSTANTIATIONS

# With numbers no model is finite, so cvc5 instantiates by any candidate model instead.
_OPTIONS = {**INSTANTIATIONS, FINITE: ("mbqi true",)}
_CONFIRMING = 0.15  # of the time left, for each of Z3's methods
_MOST_SECONDS = 2  # well within what the checker allows each


@dataclass(frozen=True)
class Decision:
    core: Sequence[Statement] | None  # these are contradictory; None if the slice is satisfiable


def decide(
    part: Slice, strategy: str, share: Budget, budget: Budget, memory_mb: int
) -> Decision | None:
    statements = part.statements
    script = Script([statement.formula for statement in statements])
    options = "".join(f"(set-option :{option})" for option in _OPTIONS[strategy])
    reply = process.solve(options + script.text, "core", share, budget, memory_mb)
    if reply.satisfiable and script.is_exact and not part.polymorphic:
        return Decision(None) if _by_z3(script, z3_program.COMMANDS[:1], budget) else None
    if reply.core is None:
        return None
    # An assertion beyond the statements says that objects differ, which any of them may mention.
    core = (
        [statements[n] for n in reply.core]
        if max(reply.core, default=0) < len(statements)
        else statements
    )
    step = Script([*(statement.formula for statement in core), Not(FALSE)])
    return Decision(core) if _by_z3(step, z3_program.COMMANDS, budget) is False else None


def _by_z3(script: Script, commands: Sequence[str], budget: Budget) -> bool | None:
    for command in commands:
        seconds = min(_CONFIRMING * budget.seconds, _MOST_SECONDS)
        satisfiable, spent = z3_program.decide(script.text, command, seconds)
        budget.meter.outside += spent
        if satisfiable is not None:
            return satisfiable
    return None
