"""One ranking of a problem's own axioms and of the library facts that it may use."""

import heapq

from ntp_tf.library.ranker import Ranker
from ntp_tf.logic.problem import Problem
from ntp_tf.logic.syntax import Formula, Statement
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.guidance import Premises

# So few axioms beside a goal are its hypotheses, and go before any library fact.
FEW_AXIOMS = 12


def rank_premises(ranker: Ranker, problem: Problem, top: int, budget: Budget) -> Premises:
    axioms, library = problem.axioms, ranker.library
    # With no goal stated, the last formula is the best guess at what a refutation is about.
    goal = problem.goal or (axioms[-1].formula if axioms else None)
    if goal is None:
        return Premises([], complete=library is None)
    name = library.earliest(problem.goal_names) if library else None
    own = ranker.rank_axioms(goal, axioms, name)
    budget.meter.scored += own.scored
    if library is None:
        return Premises(own.premises, True, own.scores.tolist())
    facts = ranker.rank_library(goal, name, top)
    budget.meter.scored += facts.scored
    if not axioms:
        return Premises(facts.premises, top >= facts.candidates, facts.scores.tolist())
    rankings = [zip(r.scores.tolist(), r.premises[:top], strict=False) for r in (own, facts)]
    if len(axioms) <= FEW_AXIOMS:
        merged = [*rankings[0], *rankings[1]]
    else:
        merged = list(heapq.merge(*rankings, key=lambda pair: -pair[0]))
    distinct: dict[Formula, tuple[float, Statement]] = {}
    for score, premise in merged:
        distinct.setdefault(premise.formula, (score, premise))
    complete = top >= max(facts.candidates, len(axioms))
    scores = [score for score, _ in distinct.values()]
    return Premises([premise for _, premise in distinct.values()], complete, scores)
