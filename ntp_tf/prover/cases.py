"""The cases of a goal: its conjuncts, the directions of an equivalence, or what may be assumed.

Each case needs fewer premises than the whole goal, which are then easier to rank, and each may
yield to a different attempt. Their proofs only tell which premises to search again for the goal.
"""

from dataclasses import replace

from msgspec import structs

from ntp_tf.logic.problem import Problem, conjunction
from ntp_tf.logic.syntax import TRUE, Binary, Formula, Junction, Not, Quantified

_MOST = 16  # each case is ranked anew


def cases_of(problem: Problem) -> list[Problem]:
    """A problem for each case. There are none unless the goal falls into a few."""
    goals = _split(conjunction(problem.conjectures), positive=True)
    if not 1 < len(goals) <= _MOST:
        return []
    first, *others = problem.conjectures
    # The names stay, since any of them may limit the library facts that a proof can use.
    named = [structs.replace(other, formula=TRUE) for other in others]
    return [
        replace(problem, conjectures=[structs.replace(first, formula=goal), *named])
        for goal in goals
    ]


def _split(formula: Formula, *, positive: bool) -> list[Formula]:
    """Formulas whose conjunction is `formula`, or if not `positive`, whose disjunction is."""
    match formula:
        case Not(body):
            return [Not(case) for case in _split(body, positive=not positive)]
        case Quantified(quantifier, _, body) if (quantifier == "!") == positive:
            return [structs.replace(formula, body=case) for case in _split(body, positive=positive)]
        case Junction(connective, parts) if (connective == "&") == positive:
            return [case for part in parts for case in _split(part, positive=positive)]
        case Junction(connective, parts):
            for at in reversed(range(len(parts))):  # only one part, lest the cases multiply
                if (cases := _split(parts[at], positive=positive))[1:]:
                    before, after = parts[:at], parts[at + 1 :]
                    return [Junction(connective, (*before, case, *after)) for case in cases]
        case Binary("<=>", left, right) if positive:
            directions = Binary("=>", left, right), Binary("=>", right, left)
            return _split(Junction("&", directions), positive=True)
        case Binary("=>", left, right) if positive:
            if (cases := _split(right, positive=True))[1:]:
                return [Binary("=>", left, case) for case in cases]
            return [Binary("=>", case, right) for case in _split(left, positive=False)]
    return [formula]
