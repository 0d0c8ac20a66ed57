"""The search for one problem: a schedule of attempts, each on a slice of the premises."""

import copy
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from ntp_tf.logic.problem import Problem
from ntp_tf.logic.reader import CONJECTURE_ROLES
from ntp_tf.logic.syntax import Statement
from ntp_tf.logic.szs import Status
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.encoding import Encoding, Slice
from ntp_tf.prover.eprover import DerivationError, EProver, Job, Run, Verdict
from ntp_tf.prover.guidance import GuidanceLostError, Guide, Premises
from ntp_tf.prover.instances import is_ground, propose
from ntp_tf.prover.proof import ProofBuilder
from ntp_tf.prover.result import Trace
from ntp_tf.prover.rounds import GuidedSearch
from ntp_tf.prover.schedule import (
    MANY_AXIOMS,
    fitted,
    opening,
    schedule_of,
    with_shares,
    worthwhile,
)
from ntp_tf.prover.settings import Attempt, Mode
from ntp_tf.prover.strategies import AUTO, MATCH, SHORTEST

LIBRARY_FACTS = 1024  # the most that one attempt takes from a library
TRACED_UNPROCESSED = 1000  # training takes only a sample, and there can be millions
_REFUTING = 0.25  # of all the time left, for E on instances that are known to hold a proof
_RARELY_SATURATED = 64  # premises


@dataclass(frozen=True)
class Outcome:
    status: Status
    method: str = ""
    steps: Sequence[Statement] = ()
    premises: Sequence[Statement] = ()
    scores: Mapping[str, float] = field(default_factory=dict)
    trace: Trace | None = None


@dataclass(frozen=True)
class _Found:
    """An attempt's last run of E, and where its input came from."""

    run: Run
    sources: Mapping[str, Job] = field(default_factory=dict)  # of lemmas
    scores: Mapping[str, float] = field(default_factory=dict)
    chosen: Sequence[str] = ()
    instances: Mapping[str, str] = field(default_factory=dict)


class Search:
    def __init__(
        self, problem: Problem, e: EProver, guide: Guide, budget: Budget, *, traced: bool = False
    ) -> None:
        self._problem, self._e, self._guide, self._budget = problem, e, guide, budget
        self._traced = traced
        self._encoding = Encoding(problem, budget.tick)
        self._ranking: Premises | None = None
        self._saturated = -1  # the size of the largest slice that is known to hold no proof
        self._out_of_memory = False
        self.remark = ""

    def run(self, mode: Mode, schedule: Sequence[Attempt] = ()) -> Outcome:
        """Search in `mode`, or by `schedule` if one is given."""
        try:
            outcome = self._follow(schedule) if schedule else self._in_mode(mode)
            # If every attempt ran dry early, only E on everything can still decide the problem.
            outcome = outcome or self._follow([Attempt()])
        except GuidanceLostError as error:
            self.remark = f"{error}; E went on alone"
            self._guide = self._guide.without_models()
            outcome = self._in_mode(Mode.E) or self._follow([Attempt()])
        if outcome:
            return outcome
        if self._budget.seconds <= 0:
            return Outcome(Status.TIMEOUT)
        return Outcome(Status.MEMORY_OUT if self._out_of_memory else Status.GAVE_UP)

    def _in_mode(self, mode: Mode) -> Outcome | None:
        if mode is Mode.E and not self._guide.has_library:
            return None
        large = self._guide.has_library or len(self._problem.axioms) > MANY_AXIOMS
        if mode is Mode.AUTO and not self._guide.has_library:
            unaided = copy.copy(self)  # shares the clauses, but will rank in its own way
            unaided._guide = self._guide.without_models()
            if outcome := unaided._follow(*opening(len(self._problem.axioms), self._budget)):
                return outcome
        return self._follow(schedule_of(mode, self._guide.settings(self._budget), large=large))

    def _follow(self, schedule: Sequence[Attempt], whole: float = 1) -> Outcome | None:
        if not self._guide.has_library:
            schedule = fitted(schedule, len(self._problem.axioms))
        for attempt, share in with_shares(schedule, whole):
            if self._budget.spent:
                break
            # Ranking serves all attempts, so it comes before this one's share is cut.
            premises, complete = self._premises(attempt.premises)
            if len(premises) <= self._saturated:
                continue
            outcome = self._attempt(attempt, premises, complete, share)
            if not outcome and self._saturated == len(premises) >= _RARELY_SATURATED:
                # All the premises may saturate too, which no instances would ever show.
                outcome = self._follow([Attempt()], share)
            if outcome:
                return outcome
        return None

    def _premises(self, size: int | None) -> tuple[Sequence[Statement], bool]:
        """The best `size` premises, and whether they are all that there are."""
        if size is None and not self._guide.has_library:
            return self._problem.axioms, True
        if not self._ranking:
            self._ranking = self._guide.premises(self._problem, LIBRARY_FACTS, self._budget)
        premises = []
        for premise in itertools.islice(self._ranking.ranked, size):  # a library parses them now
            self._budget.tick()
            premises.append(premise)
        return premises, self._ranking.complete and len(premises) == len(self._ranking.ranked)

    def _attempt(
        self, attempt: Attempt, premises: Sequence[Statement], complete: bool, share: float
    ) -> Outcome | None:
        budget = worthwhile(self._budget, share)
        part = self._encoding.slice(premises, complete=complete)
        method = attempt.label + ("" if complete else f"@{len(premises)}")
        ways = {Mode.E: self._alone, Mode.INSTANCES: self._by_instances}
        found = ways.get(attempt.mode, self._in_rounds)(attempt, part, budget)
        if not found:
            return None
        self._out_of_memory = found.run.verdict is Verdict.OUT_OF_MEMORY
        if found.run.verdict is Verdict.REFUTED:
            return self._proved(found, part, premises, method)
        if found.run.verdict is not Verdict.SATURATED:
            return None
        self._saturated = len(premises)
        status = Status.COUNTER_SATISFIABLE if self._problem.conjectures else Status.SATISFIABLE
        return Outcome(status, method) if part.complete else None

    def _alone(self, attempt: Attempt, part: Slice, budget: Budget) -> _Found:
        return _Found(self._run(part.goals, part.clauses, attempt.strategy or AUTO, budget))

    def _in_rounds(self, attempt: Attempt, part: Slice, budget: Budget) -> _Found | None:
        settings = self._guide.settings(budget)
        scorer = self._guide.clause_scorer(budget, part.axioms_text)
        settings = replace(settings, strategy=attempt.strategy or settings.strategy)
        hybrid, switched = attempt.mode is not Mode.PURE, attempt.mode is Mode.SWITCHED
        guided = GuidedSearch(self._e, part, scorer, settings, hybrid=hybrid)
        run = guided.run(budget.share(settings.rounds.guided_share if switched else 1))
        if switched and not run:
            run = self._run(part.goals, [*part.clauses, *guided.lemmas()], AUTO, budget)
        return _Found(run, guided.sources, guided.scores, guided.chosen) if run else None

    def _by_instances(self, attempt: Attempt, part: Slice, budget: Budget) -> _Found | None:
        strategy = attempt.strategy or MATCH
        instances = propose(part, strategy, budget, self._budget, self._e.memory_mb)
        if instances is None:
            return None
        # E needs milliseconds for these, unless cvc5 used a clause without instantiating it.
        for wanted in (is_ground, None):
            goals, clauses = (list(filter(wanted, c)) for c in (part.goals, part.clauses))
            run = self._run(goals, [*instances, *clauses], SHORTEST, self._budget.share(_REFUTING))
            if run.verdict is Verdict.REFUTED:
                return _Found(run, instances=instances)
        return None

    def _run(self, goals: Sequence[str], clauses: Sequence[str], name: str, budget: Budget) -> Run:
        job = Job(goals, clauses, name, None, self._traced, kept_limit=budget.clauses)
        run = self._e.run(job, budget)
        budget.meter.processed += run.processed_count
        return run

    def _proved(
        self, found: _Found, part: Slice, offered: Sequence[Statement], method: str
    ) -> Outcome | None:
        proof = ProofBuilder(self._e, self._encoding, found.sources, self._budget)
        try:
            steps = proof.build(found.run, found.instances)
        except DerivationError:  # a later attempt may do better
            return None
        if not self._problem.conjectures:
            status = Status.UNSATISFIABLE
        elif any(premise.role in CONJECTURE_ROLES for premise in proof.premises):
            status = Status.THEOREM
        else:
            status = Status.CONTRADICTORY_AXIOMS
        ranking = self._ranking or Premises((), complete=False)
        ranked = zip(ranking.ranked[: len(offered)], ranking.scores, strict=False)
        scores = proof.by_step(ranked, found.scores)
        trace = None
        if self._traced:
            processed, unprocessed = found.run.state
            sample = unprocessed[:: 1 + len(unprocessed) // TRACED_UNPROCESSED]
            given = [*part.goals, *part.clauses, *found.chosen, *processed]
            trace = Trace(part.conjecture_text, proof.lemmas, given, sample, part.axioms_text)
        named = {steps[number].name: score for number, score in scores.items()}
        return Outcome(status, method, steps, proof.premises, named, trace)
