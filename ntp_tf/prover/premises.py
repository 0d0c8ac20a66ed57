"""One ranking of a problem's own axioms and of the library facts that it may use.

The two are scored separately and merged by score. A few hypotheses are part of what the goal says,
so they help to rank the rest and go first themselves.
"""

from ntp_tf.library.retrieval.ranker import Ranker, Ranking
from ntp_tf.logic.problem import Problem, conjunction
from ntp_tf.logic.syntax import Binary, Formula, Statement
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.guidance import Premises

# So few hypotheses belong to the goal: they help to rank, and are in every slice. Beside a library,
# so few axioms of any role are taken for hypotheses.
FEW = 12


def rank_premises(ranker: Ranker, problem: Problem, top: int, budget: Budget) -> Premises:
    axioms, library = problem.axioms, ranker.library
    # With no goal stated, the last formula is the best guess at what a refutation is about.
    goal = problem.goal or (axioms[-1].formula if axioms else None)
    if goal is None:
        return Premises([], complete=library is None)
    given = [axiom for axiom in axioms if axiom.role == "hypothesis"]
    if library and len(axioms) <= FEW:
        given = list(axioms)
    elif len(given) > FEW:
        given = []
    if hypotheses := [axiom for axiom in given if axiom.role == "hypothesis"]:
        goal = Binary("=>", conjunction(hypotheses), goal)
    name = library.earliest(problem.goal_names) if library else None
    # A query beside an ontology that it includes is no nearer to its end than to its start.
    leading_up = not problem.included or len(axioms) - len(problem.included) > FEW
    own = ranker.rank_axioms(goal, axioms, name, budget.tick, leading_up=leading_up)
    rankings = [own] if axioms else []
    rankings += [ranker.rank_library(goal, name, top)] if library else []
    budget.meter.scored += sum(ranking.scored for ranking in rankings)
    complete = all(ranking.candidates <= top for ranking in rankings)
    if library and not axioms:  # a library's facts are parsed only once they are used
        return Premises(rankings[0].premises, complete, rankings[0].scores.tolist())
    pairs = [pair for ranking in rankings for pair in _best_distinct(ranking, top)]
    first = set(map(id, given))
    distinct: dict[Formula, tuple[float, Statement]] = {}
    for score, premise in sorted(pairs, key=lambda pair: (id(pair[1]) not in first, -pair[0])):
        distinct.setdefault(premise.formula, (score, premise))
    scores = [score for score, _ in distinct.values()]
    return Premises([premise for _, premise in distinct.values()], complete, scores)


def _best_distinct(ranking: Ranking, top: int) -> list[tuple[float, Statement]]:
    """Ontologies repeat many axioms, which must not use up the places."""
    found: dict[Formula, tuple[float, Statement]] = {}
    for score, premise in zip(ranking.scores.tolist(), ranking.premises, strict=True):
        if len(found) == top:
            break
        found.setdefault(premise.formula, (score, premise))
    return list(found.values())
