"""The search for one problem: a schedule of attempts, each on a slice of the premises."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ntp_tf.logic.problem import Problem
from ntp_tf.logic.reader import CONJECTURE_ROLES
from ntp_tf.logic.syntax import Statement
from ntp_tf.logic.szs import Status
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.encoding import Encoding, Slice
from ntp_tf.prover.eprover import EProver, Job, Run, Verdict
from ntp_tf.prover.guidance import GuidanceLostError, Guide, Premises
from ntp_tf.prover.proof import ProofBuilder, ReplayError
from ntp_tf.prover.result import Trace
from ntp_tf.prover.rounds import GuidedSearch
from ntp_tf.prover.settings import Attempt, Mode

# With more axioms than this, a problem is treated like a goal with a library.
MANY_AXIOMS = 200
# `auto` gives E this much before any model is loaded.
FIRST_TRY_SECONDS, FIRST_TRY_SHARE = 0.08, 0.1
TRACED_UNPROCESSED = 1000


@dataclass(frozen=True)
class Outcome:
    status: Status
    method: str = ""
    steps: Sequence[Statement] = ()
    premises: Sequence[Statement] = ()
    trace: Trace | None = None


class Search:
    def __init__(
        self, problem: Problem, e: EProver, guide: Guide, budget: Budget, *, traced: bool = False
    ) -> None:
        self._problem, self._e, self._guide, self._budget = problem, e, guide, budget
        self._traced = traced
        self._encoding = Encoding(problem, budget.tick)
        self._saturated = -1  # the largest slice that is known to hold no proof
        self._out_of_memory = False
        self._largest = 0  # the largest slice so far
        self._top = 0  # the largest slice of the schedule, so that one ranking serves all of it
        self._ranking: Premises | None = None
        self.remark = ""

    def run(self, mode: Mode, schedule: Sequence[Attempt] = ()) -> Outcome:
        """Search in `mode`, or by `schedule` if one is given."""
        try:
            for attempt, budget in self._spread(schedule) if schedule else self._plan(mode):
                if outcome := self._attempt(attempt, budget):
                    return outcome
            # Every attempt ran dry early. Only E on everything can still decide the problem.
            last = Attempt(premises=4096 if self._guide.has_library else None)
            outcome = self._attempt(last, self._budget)
        except GuidanceLostError as error:
            self.remark = f"{error}; E went on alone"
            self._guide = self._guide.without_models()
            outcome = self._attempt(
                Attempt(premises=128 if self._guide.has_library else None), self._budget
            )
        if outcome:
            return outcome
        if self._budget.seconds <= 0:
            return Outcome(Status.TIMEOUT)
        return Outcome(Status.MEMORY_OUT if self._out_of_memory else Status.GAVE_UP)

    def scores_of(self, premises: Sequence[Statement]) -> dict[str, float]:
        """The scores of those premises that were ranked, by name."""
        ranking, used = self._ranking or Premises((), False), set(map(id, premises))
        places = itertools.islice(range(len(ranking.scores)), self._largest)
        return {
            ranking.ranked[i].name: float(ranking.scores[i])
            for i in places
            if id(ranking.ranked[i]) in used
        }

    def _plan(self, mode: Mode) -> Iterator[tuple[Attempt, Budget]]:
        has_library = self._guide.has_library
        large = has_library or len(self._problem.axioms) > MANY_AXIOMS
        if mode is Mode.E and not has_library:
            return
        if mode is Mode.AUTO and not large:
            share = min(FIRST_TRY_SHARE, FIRST_TRY_SECONDS / max(self._budget.seconds, 1e-9))
            yield Attempt(), self._budget.share(share)
        settings = self._guide.settings(self._budget)
        if mode is Mode.AUTO:
            yield from self._spread(settings.large if large else settings.small)
        else:
            yield from self._spread(
                [Attempt(mode, premises=n) for n in (settings.slices if large else [None])]
            )

    def _spread(self, schedule: Sequence[Attempt]) -> Iterator[tuple[Attempt, Budget]]:
        """Time that one attempt leaves goes to the later ones."""
        sizes = [attempt.premises for attempt in schedule if attempt.premises]
        self._top = max(sizes, default=0)
        for i, attempt in enumerate(schedule):
            if self._budget.spent:
                return
            self._premises(attempt)  # ranking is not part of one attempt's share
            yield attempt, self._budget.share(attempt.weight / sum(a.weight for a in schedule[i:]))

    def _premises(self, attempt: Attempt) -> tuple[Sequence[Statement], bool]:
        """The attempt's premises, and whether they are all that there are."""
        axioms, size = self._problem.axioms, attempt.premises
        if not self._guide.has_library and (size is None or size >= len(axioms)):
            return axioms, True
        size = size or 4096
        if not self._ranking or (len(self._ranking.ranked) < size and not self._ranking.complete):
            self._ranking = self._guide.premises(self._problem, max(size, self._top), self._budget)
        ranked, self._largest = self._ranking.ranked, max(size, self._largest)
        return ranked[:size], self._ranking.complete and size >= len(ranked)

    def _attempt(self, attempt: Attempt, budget: Budget) -> Outcome | None:
        if budget.spent:
            return None
        premises, complete = self._premises(attempt)
        if len(premises) <= self._saturated:
            return None
        part = self._encoding.slice(premises, complete=complete)
        method = attempt.mode + (f":{attempt.strategy}" if attempt.mode is Mode.E else "")
        method += "" if complete else f"@{len(premises)}"
        lemmas: list[str] = []
        sources: Mapping[str, Job] = {}
        if attempt.mode is not Mode.E:
            settings, scorer = self._guide.settings(budget), self._guide.clause_scorer(budget)
            hybrid, switched = attempt.mode is not Mode.PURE, attempt.mode is Mode.SWITCHED
            guided = GuidedSearch(self._e, part, scorer, settings, hybrid=hybrid)
            sources = guided.sources
            if run := guided.run(budget.share(settings.rounds.guided_share if switched else 1)):
                return self._proved(run, part, sources, method)
            if not switched:
                return None
            lemmas = guided.lemmas(budget)
        clauses = [*part.clauses, *lemmas]
        job = Job(part.goals, clauses, attempt.strategy, None, budget.clauses, self._traced)
        run = self._e.run(job, budget)
        budget.meter.processed += run.processed_count
        self._out_of_memory = run.verdict is Verdict.OUT_OF_MEMORY
        if run.verdict is Verdict.REFUTED:
            return self._proved(run, part, sources, method)
        if run.verdict is Verdict.SATURATED:
            self._saturated = len(premises)
            if part.complete:
                has_conjecture = bool(self._problem.conjectures)
                status = Status.COUNTER_SATISFIABLE if has_conjecture else Status.SATISFIABLE
                return Outcome(status, method)
        return None

    def _proved(
        self, run: Run, part: Slice, sources: Mapping[str, Job], method: str
    ) -> Outcome | None:
        builder = ProofBuilder(self._e, self._encoding, sources, self._budget)
        try:
            steps = builder.build(run)
        except ReplayError:
            return None
        if not self._problem.conjectures:
            status = Status.UNSATISFIABLE
        elif any(premise.role in CONJECTURE_ROLES for premise in builder.premises):
            status = Status.THEOREM
        else:
            status = Status.CONTRADICTORY_AXIOMS
        trace = None
        if self._traced:
            processed, unprocessed = run.state
            # A sample is all that training takes, and there can be millions.
            unprocessed = unprocessed[:: 1 + len(unprocessed) // TRACED_UNPROCESSED]
            trace = Trace(part.conjecture_text, builder.lemmas, processed, unprocessed)
        return Outcome(status, method, steps, builder.premises, trace)
