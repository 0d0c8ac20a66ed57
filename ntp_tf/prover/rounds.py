"""Clause selection for a stock E, which has no hook for it.

Each round moves the best-scored clauses of the pool into the active set and runs E on that set.
What E processed is the next active set, and what it generated is the next pool.
"""

import heapq
import math

from ntp_tf.prover.budget import Budget
from ntp_tf.prover.encoding import Slice
from ntp_tf.prover.eprover import EProver, Job, Run, Verdict
from ntp_tf.prover.guidance import ClauseScorer
from ntp_tf.prover.settings import Settings

# Scored in one call, so that a round cannot overshoot the time limit by much.
_BATCH = 1024


class GuidedSearch:
    """Drops clauses freely, so it can refute a slice but never show it satisfiable."""

    def __init__(
        self, e: EProver, part: Slice, scorer: ClauseScorer, settings: Settings, *, hybrid: bool
    ) -> None:
        self._e, self._part, self._scorer, self._settings = e, part, scorer, settings
        self._own = settings.rounds.own if hybrid else 0
        self._inputs = {*part.goals, *part.clauses}
        self._picks = float(settings.rounds.first)
        # E drops a redundant pick and generates it again in every round: try each only once.
        self._tried = set(part.goals)
        self.active: list[str] = []
        self.pool: list[str] = []
        self.scores: dict[str, float] = {}
        self.sources: dict[str, Job] = {}  # lemma -> the first round that printed it

    def run(self, budget: Budget) -> Run | None:
        """The round that ends in a refutation, if one does."""
        while not budget.spent and (run := self.step(budget)):
            if run.verdict is Verdict.REFUTED:
                return run
        return None

    def step(self, budget: Budget) -> Run | None:
        """One round, or None if the search cannot go on."""
        count = max(1, int(min(self._picks, budget.clauses / (1 + self._own))))
        own = int(min(count * self._own, budget.clauses - count))
        self._picks *= self._settings.rounds.growth
        picked = self._pick(count, budget)
        if not picked and self.active:
            return None
        self._tried.update(picked)
        goals = self._part.goals
        clauses = [clause for clause in (*self.active, *picked) if clause not in goals]
        job = Job(
            goals,
            clauses,
            self._settings.strategy,
            self._part.precedence,
            clause_limit=len(goals) + len(clauses) + own,
            keep_state=True,
        )
        budget.meter.processed += len(picked) + own + (0 if self.active else len(goals))
        run = self._e.run(job, budget)
        if run.verdict is Verdict.REFUTED:
            return run
        self.active, self.pool = run.state
        self._tried.update(self.active)
        for clause in (*self.active, *self.pool):
            self.sources.setdefault(clause, job)
        return run if self.active or picked else None

    def lemmas(self, budget: Budget) -> list[str]:
        """The best of what the search derived, for E to go on with."""
        derived = [clause for clause in self.active if clause not in self._inputs]
        self._score(derived, budget)
        return self._best(derived, self._settings.rounds.lemmas)

    def _pick(self, count: int, budget: Budget) -> list[str]:
        waiting = [clause for clause in self._part.clauses if clause not in self._tried]
        generated = [clause for clause in dict.fromkeys(self.pool) if clause not in self._tried]
        fresh = sorted((clause for clause in generated if clause not in self.scores), key=len)
        self._score([*waiting, *fresh[: count * self._settings.rounds.shortlist]], budget)
        return self._best([*waiting, *generated], count)

    def _score(self, clauses: list[str], budget: Budget) -> None:
        fresh = [clause for clause in clauses if clause not in self.scores]
        for start in range(0, len(fresh), _BATCH):
            if budget.seconds <= 0:
                return
            batch = fresh[start : start + _BATCH]
            scores = self._scorer.score(self._part.conjecture_text, batch, budget)
            ordered = (-math.inf if math.isnan(score) else score for score in scores)
            self.scores.update(zip(batch, ordered, strict=True))

    def _best(self, clauses: list[str], count: int) -> list[str]:
        scored = filter(self.scores.__contains__, clauses)
        return heapq.nlargest(count, scored, key=self.scores.__getitem__)
