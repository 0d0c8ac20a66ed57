"""The search for one problem: a schedule of attempts, each on a slice of the premises.

Irrelevant premises drown a prover, and nobody knows in advance how many of the best-ranked ones a
proof needs. So the attempts take slices of different sizes, and the first refutation ends the
search. A slice that E saturates, or that has a finite model, holds no proof, and neither does a
smaller one. Only if it was the whole problem does that decide anything: the goal does not follow.
"""

import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from ntp_tf.logic.finite_model import FiniteModel
from ntp_tf.logic.problem import Problem
from ntp_tf.logic.reader import CONJECTURE_ROLES
from ntp_tf.logic.syntax import Formula, Statement, canonical
from ntp_tf.logic.szs import Status
from ntp_tf.prover.arithmetic import Decision
from ntp_tf.prover.attempts import Finding, Solvers
from ntp_tf.prover.budget import Budget, OutOfBudgetError
from ntp_tf.prover.cases import cases_of
from ntp_tf.prover.encoding import Encoding, Slice
from ntp_tf.prover.eprover import DerivationError, EProver, Run, Verdict
from ntp_tf.prover.guidance import GuidanceLostError, Guide, Premises
from ntp_tf.prover.proof import ProofBuilder
from ntp_tf.prover.result import Trace
from ntp_tf.prover.schedule import (
    CASE_SHARE,
    HORN_SHARE,
    JOINING,
    MANY_AXIOMS,
    attempt_budget,
    for_horn,
    merged,
    opening,
    schedule_of,
    stretched,
    with_shares,
)
from ntp_tf.prover.settings import Attempt, Mode
from ntp_tf.prover.strategies import CASES, FINITE, STEERED
from ntp_tf.prover.type_tags import INSPECTED, type_tag

LIBRARY_FACTS = 1024  # the most that one attempt takes from a library
TRACED_UNPROCESSED = 1000  # training takes only a sample, and there can be millions
_RARELY_SATURATED = 64  # premises
_SELECTED_SHARE = 0.4  # of the time of E alone on a huge problem, for its best premises
_BULKY = 256  # atoms in one formula, whose clauses alone can use up an attempt
_WITHOUT_BULKY = 0.01  # of the time left, for a first try without such formulas
_INTRICATE = 16  # atoms in a goal, beyond which its clauses may hide that it repeats an axiom
_MODEL_SHARE, _MODEL_SECONDS = 0.2, 0.3  # at the most, to find a model of what has saturated
_ARITHMETIC = "there is no proof without arithmetic, and cvc5 and Z3 did not both settle it"
_POLYMORPHISM = "the instances of the polymorphic formulas that were tried hold no proof"


@dataclass(frozen=True)
class Outcome:
    status: Status
    method: str = ""
    steps: Sequence[Statement] = ()
    premises: Sequence[Statement] = ()
    scores: Mapping[str, float] = field(default_factory=dict)
    trace: Trace | None = None
    slice_size: int | None = None
    model: Sequence[Statement] = ()


@dataclass
class _Selection:
    """One guide's order of the premises, and what is known of its slices."""

    guide: Guide
    ranking: Premises | None = None  # made when a slice first needs it
    saturated: int = -1  # the size of the largest slice that is known to hold no proof
    examined: set[int] = field(default_factory=set)  # the sizes of the slices tried so far
    widened: set[int | None] = field(default_factory=set)  # the sizes tried after a saturation

    def best(
        self, size: int | None, problem: Problem, budget: Budget
    ) -> tuple[Sequence[Statement], bool]:
        """The best `size` premises, and whether they are all that there are."""
        if size is None and not self.guide.has_library:
            return problem.axioms, True
        self.ranking = self.ranking or self.guide.premises(problem, LIBRARY_FACTS, budget)
        premises = []
        for premise in itertools.islice(self.ranking.ranked, size):  # a library parses them now
            budget.tick()
            premises.append(premise)
        return premises, self.ranking.complete and len(premises) == len(self.ranking.ranked)


class Search:
    def __init__(
        self, problem: Problem, e: EProver, guide: Guide, budget: Budget, *, traced: bool = False
    ) -> None:
        self._problem, self._guide, self._budget = problem, guide, budget
        self._encoding = Encoding(problem, budget.tick)
        self._solvers = Solvers(e, self._encoding.signature, budget, traced)
        self._obstacle = "no attempt could go on"  # why the search may end undecided
        self._out_of_memory = False
        self.remark = ""

    def run(self, mode: Mode, schedule: Sequence[Attempt] = ()) -> Outcome:
        """Search in `mode`, or by `schedule` if one is given."""
        selection = _Selection(self._guide)
        try:
            outcome = self._follow(schedule, selection) if schedule else self._in(mode, selection)
            # If every attempt ran dry early, only E on everything can still decide the problem.
            outcome = outcome or self._follow([Attempt()], selection)
        except GuidanceLostError as error:
            self.remark = f"{error}; E went on alone"
            unaided = replace(selection, guide=self._guide.without_models())
            outcome = self._in(Mode.E, unaided) or self._follow([Attempt()], unaided)
        if outcome:
            return self._with_model(outcome) if mode is Mode.AUTO and not schedule else outcome
        if self._budget.seconds <= 0:
            return Outcome(Status.TIMEOUT)
        if self._out_of_memory:
            return Outcome(Status.MEMORY_OUT)
        cause = (
            "the limit on processed clauses was reached" if self._budget.spent else self._obstacle
        )
        self.remark = "; ".join(filter(None, (self.remark, f"gave up: {cause}")))
        return Outcome(Status.GAVE_UP)

    def _with_model(self, outcome: Outcome) -> Outcome:
        """Saturation shows that there is a model, but not which. A small one is worth a look."""
        if outcome.status.proved or outcome.model or self._guide.has_library:
            return outcome
        share = min(_MODEL_SHARE, self._budget.fraction(_MODEL_SECONDS))
        finite = Attempt(Mode.INSTANCES, FINITE)
        with suppress(OutOfBudgetError):
            found = self._attempt(
                finite, _Selection(self._guide), self._problem.axioms, True, share
            )
            return replace(outcome, model=found.model if found else ())
        return outcome

    def _in(self, mode: Mode, selection: _Selection) -> Outcome | None:
        guide, axioms = selection.guide, len(self._problem.axioms)
        if mode is Mode.E and not guide.has_library:
            # E would select among so many formulas itself, but it cannot among clauses.
            best = [Attempt(premises=LIBRARY_FACTS)] if axioms > LIBRARY_FACTS else []
            return self._follow(best, _Selection(guide.without_models()), _SELECTED_SHARE)
        if mode is Mode.AUTO and not guide.has_library:
            attempts, share = opening(axioms, self._budget)
            unaided = _Selection(guide.without_models())
            if outcome := self._follow(attempts, unaided, share):
                return outcome
            if axioms <= MANY_AXIOMS and not self._budget.spent:
                whole = self._encoding.slice(self._problem.axioms, complete=True)
                if outcome := self._follow(for_horn(whole), unaided, HORN_SHARE):
                    return outcome
        large, settings = guide.has_library or axioms > MANY_AXIOMS, guide.settings(self._budget)
        if mode is Mode.AUTO and large and not self._budget.spent and self._tagged(selection):
            return self._follow(settings.tagged, selection)
        return self._follow(schedule_of(mode, settings, large=large), selection)

    def _tagged(self, selection: _Selection) -> bool:
        goals = [*self._problem.conjectures, *self._problem.negated_conjectures]
        premises, _ = selection.best(INSPECTED, self._problem, self._budget)
        return type_tag([*goals, *premises][:INSPECTED]) is not None

    def _follow(
        self, schedule: Sequence[Attempt], selection: _Selection, whole: float = 1
    ) -> Outcome | None:
        """Make the attempts in turn, within the fraction `whole` of the time that is left."""
        library = selection.guide.has_library
        schedule = [one for one in schedule if one.strategy != CASES or self._cases]
        schedule = merged(schedule, LIBRARY_FACTS if library else len(self._problem.axioms))
        for at, (attempt, share) in enumerate(with_shares(schedule, whole)):
            if self._budget.spent:
                break
            if attempt.strategy == CASES:
                if outcome := self._by_cases(schedule[:at], selection.guide, share):
                    return replace(outcome, method=attempt.label)
                continue
            # Ranking serves all attempts, so it comes before this one's share is cut.
            size = attempt.premises or (LIBRARY_FACTS if attempt.strategy in STEERED else None)
            premises, complete = selection.best(size, self._problem, self._budget)
            if len(premises) <= selection.saturated:
                continue
            if len(premises) not in selection.examined:
                selection.examined.add(len(premises))
                if outcome := self._restated(premises) or self._without_bulky(premises, selection):
                    return outcome
            outcome = self._attempt(attempt, selection, premises, complete, share)
            if not outcome and selection.saturated == len(premises) >= _RARELY_SATURATED:
                # E finds these premises easy, so it may well cope with many more, or even saturate
                # them all, which no instances would ever show.
                wider = LIBRARY_FACTS if len(premises) < LIBRARY_FACTS else None
                if wider not in selection.widened:
                    selection.widened.add(wider)
                    outcome = self._follow([Attempt(premises=wider)], selection, share)
            if outcome:
                return outcome
        return None

    @cached_property
    def _cases(self) -> list[Problem]:
        return cases_of(self._problem)

    def _by_cases(self, schedule: Sequence[Attempt], guide: Guide, share: float) -> Outcome | None:
        """Follow `schedule` for each case, and then prove the goal from what they needed."""
        budget, needed = self._budget.share(share), dict[Formula, Statement]()
        for case in self._cases:
            own, found = budget.share(1 if case is self._cases[-1] else CASE_SHARE), None
            with suppress(OutOfBudgetError):
                search = Search(case, self._solvers.e, guide, own)
                found = search._follow(schedule, _Selection(guide))
            if not found or not found.status.proved:
                return None
            needed |= {p.formula: p for p in found.premises if p.role not in CONJECTURE_ROLES}
        premises = list(needed.values())
        # The goal is now known to follow from these, so they may have all the time.
        for attempt, part in with_shares(JOINING):
            if outcome := self._attempt(attempt, _Selection(guide), premises, False, part):
                return outcome
        return None

    def _restated(self, premises: Sequence[Statement]) -> Outcome | None:
        """Prove a large goal that is among the premises.

        Each of the twins gets its own names for its parts, and a solver that sees only clauses
        can take exponential time to match them up.
        """
        goals, size = self._problem.conjectures, self._encoding.size
        if self._solvers.traced or sum(map(size, goals)) <= _INTRICATE:
            return None
        sizes = set(map(size, goals))
        stated = {canonical(one.formula): one for one in premises if size(one) in sizes}
        twins = [twin for goal in goals if (twin := stated.get(canonical(goal.formula)))]
        if len(twins) < len(goals):
            return None
        assert self._encoding.negation is not None
        return self._in_one_step("restate", [*twins, self._encoding.negation], "restated")

    def _in_one_step(self, rule: str, core: Sequence[Statement], method: str) -> Outcome | None:
        proof = ProofBuilder(self._solvers.e, self._encoding, {}, self._budget)
        try:
            steps = proof.build_in_one_step(rule, core)
        except DerivationError as error:
            self._obstacle = str(error)
            return None
        return Outcome(self._status(proof), method, steps, proof.premises)

    def _status(self, proof: ProofBuilder) -> Status:
        if not self._problem.conjectures:
            return Status.UNSATISFIABLE
        used_goal = any(premise.role in CONJECTURE_ROLES for premise in proof.premises)
        return Status.THEOREM if used_goal else Status.CONTRADICTORY_AXIOMS

    def _without_bulky(
        self, premises: Sequence[Statement], selection: _Selection
    ) -> Outcome | None:
        """A brief try on the rest, so that a huge formula cannot hold up a proof that skips it."""
        rest = [premise for premise in premises if self._encoding.size(premise) <= _BULKY]
        if len(rest) == len(premises):
            return None
        # What this shows about saturation is of no slice of the ranking, so it is not kept.
        return self._attempt(Attempt(), _Selection(selection.guide), rest, False, _WITHOUT_BULKY)

    def _attempt(
        self,
        attempt: Attempt,
        selection: _Selection,
        premises: Sequence[Statement],
        complete: bool,
        share: float,
    ) -> Outcome | None:
        budget = attempt_budget(attempt, self._budget, share)
        part = self._encoding.slice(premises, complete=complete)
        if selection.ranking and (steering := STEERED.get(attempt.strategy or "")):
            costs = steering.costs(selection.ranking.scores[: len(premises)])
            if not selection.guide.settings(self._budget).steering:
                costs = [steering.even_cost] * len(costs)
            part = replace(part, costs=self._encoding.costs(premises, costs))
        budget = stretched(budget, len(part.clauses), self._budget)
        method = attempt.label + ("" if complete else f"@{len(premises)}")
        found = self._solvers.attempt(attempt, part, selection.guide, budget)
        outcome = None
        match found:
            case Finding(run=Run(verdict=Verdict.REFUTED)):
                ranking = selection.ranking or Premises((), complete=False)
                scored = zip(ranking.ranked[: len(premises)], ranking.scores, strict=False)
                outcome = self._proved(found, part, list(scored), method)
            case Decision(core) if core is not None:
                outcome = self._in_one_step("arithmetic", core, method)
            case Finding(run=Run(verdict=Verdict.SATURATED)) if not part.exact:
                self._obstacle = _ARITHMETIC if part.arithmetic else _POLYMORPHISM
            case Finding(run=Run(verdict=Verdict.SATURATED)) | Decision() | FiniteModel():
                selection.saturated = len(premises)
                self._obstacle = f"the best {len(premises):,} premises do not imply the goal"
                model = found.statements() if isinstance(found, FiniteModel) else ()
                status = (
                    Status.COUNTER_SATISFIABLE if self._problem.conjectures else Status.SATISFIABLE
                )
                return Outcome(status, method, model=model) if complete else None
            case Finding(run):
                self._out_of_memory = run.verdict is Verdict.OUT_OF_MEMORY
        return outcome and replace(outcome, slice_size=None if complete else len(premises))

    def _proved(
        self, found: Finding, part: Slice, scored: Sequence[tuple[Statement, float]], method: str
    ) -> Outcome | None:
        proof = ProofBuilder(self._solvers.e, self._encoding, found.sources, self._budget)
        try:
            steps = proof.build(found.run, found.instances)
        except DerivationError as error:  # a later attempt may do better
            self._obstacle = f"no proof could be made of E's refutation ({error})"
            return None
        scores = proof.by_step(scored, found.scores)
        named = {steps[number].name: score for number, score in scores.items()}
        trace = _trace(found, part, proof.lemmas) if self._solvers.traced else None
        return Outcome(self._status(proof), method, steps, proof.premises, named, trace)


def _trace(found: Finding, part: Slice, used: list[str]) -> Trace:
    processed, unprocessed = found.run.state
    sample = unprocessed[:: 1 + len(unprocessed) // TRACED_UNPROCESSED]
    given = [*part.goals, *part.clauses, *found.chosen, *processed]
    return Trace(part.conjecture_text, used, given, sample, part.axioms_text)
