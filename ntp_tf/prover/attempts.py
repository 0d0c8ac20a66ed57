"""The ways to attack one slice of a problem.

E can search alone with a named strategy, refute the instances that cvc5 or Z3 proposes, or run in
rounds whose clauses a network chooses. Only the first sees every clause, so only it can saturate a
slice. In place of instances cvc5 may propose a finite model, or decide a slice that has arithmetic
or Boolean terms.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from ntp_tf.logic.finite_model import FiniteModel
from ntp_tf.prover.arithmetic import Decision, decide
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.counter_models import find_model
from ntp_tf.prover.encoding import Slice
from ntp_tf.prover.eprover import EProver, Job, Run, Verdict, is_ground
from ntp_tf.prover.guidance import Guide
from ntp_tf.prover.instances import propose
from ntp_tf.prover.rounds import GuidedSearch
from ntp_tf.prover.settings import Attempt, Mode
from ntp_tf.prover.signature import Signature
from ntp_tf.prover.strategies import AUTO, FINITE, MATCH, SHORTEST, STEERED
from ntp_tf.prover.type_tags import Erasure

_CONFIRMING = 0.25  # of all the time left, to confirm what an SMT solver has found
# What is tried on the clauses of a refutation without type tags. Here a weight is the seconds.
_RETYPING = (
    Attempt(Mode.E, "mizar", weight=0.1),
    Attempt(Mode.INSTANCES, MATCH, weight=0.15),
    Attempt(Mode.E, AUTO, weight=0.1),
)


@dataclass(frozen=True)
class Finding:
    """An attempt's last run of E, and where its input came from."""

    run: Run
    sources: Mapping[str, Job] = field(default_factory=dict)  # lemma -> the round that derived it
    scores: Mapping[str, float] = field(default_factory=dict)  # that a network gave to clauses
    chosen: Sequence[str] = ()  # the clauses that it picked
    instances: Mapping[str, str] = field(default_factory=dict)  # instance -> its clause


@dataclass(frozen=True)
class Solvers:
    e: EProver
    signature: Signature
    budget: Budget  # the whole problem's: an attempt that is sure of a proof may draw on it
    traced: bool  # have E print its clauses at the end, for training

    def attempt(
        self, attempt: Attempt, part: Slice, guide: Guide, share: Budget
    ) -> Finding | FiniteModel | Decision | None:
        strategy, memory = attempt.strategy, self.e.memory_mb
        if attempt.erased and (erasure := Erasure.of(part, self.signature)):
            core = self._erased_core(attempt, erasure, share)
            return self._retyped(core, guide) if core else None
        if attempt.mode is Mode.E:
            return Finding(self._run(part, part.goals, part.clauses, strategy or AUTO, share))
        if attempt.mode is not Mode.INSTANCES:
            return self._in_rounds(attempt, part, guide, share)
        if part.arithmetic or part.booleans:
            for_cvc5 = strategy if strategy and strategy not in STEERED else MATCH
            return decide(part, for_cvc5, share, self.budget, memory)
        if strategy == FINITE:
            checking = self.budget.share(2 * _CONFIRMING)
            return find_model(part, self.signature, share, checking, memory)
        return self._by_instances(strategy or MATCH, part, share)

    def _erased_core(self, attempt: Attempt, erasure: Erasure, share: Budget) -> Slice | None:
        steered = attempt.strategy in STEERED
        part = erasure.whole if steered else erasure.unbounded
        if attempt.mode is Mode.E:
            run = self._run(part, part.goals, part.clauses, attempt.strategy or AUTO, share)
            return erasure.core(run.used) if run.verdict is Verdict.REFUTED else None
        instances = propose(part, attempt.strategy or MATCH, share, self.budget, self.e.memory_mb)
        if instances is None:
            return None
        return erasure.core([*instances.values(), *filter(is_ground, part.clauses)])

    def _retyped(self, core: Slice, guide: Guide) -> Finding | None:
        """Only a refutation counts: a model of the core says nothing about its slice."""
        for attempt in _RETYPING:
            brief = self.budget.share(self.budget.fraction(attempt.weight))
            match self.attempt(attempt, core, guide, brief):
                case Finding(run=Run(verdict=Verdict.REFUTED)) as found:
                    return found
                case Finding(run=Run(verdict=Verdict.SATURATED)):
                    break
        return None

    def _in_rounds(
        self, attempt: Attempt, part: Slice, guide: Guide, share: Budget
    ) -> Finding | None:
        settings = guide.settings(share)
        scorer = guide.clause_scorer(share, part.axioms_text)
        settings = replace(settings, strategy=attempt.strategy or settings.strategy)
        hybrid, switched = attempt.mode is not Mode.PURE, attempt.mode is Mode.SWITCHED
        guided = GuidedSearch(self.e, part, scorer, settings, hybrid=hybrid)
        run = guided.run(share.share(settings.rounds.guided_share if switched else 1))
        if switched and not run:
            run = self._run(part, part.goals, [*part.clauses, *guided.lemmas()], AUTO, share)
        return Finding(run, guided.sources, guided.scores, guided.chosen) if run else None

    def _by_instances(self, strategy: str, part: Slice, share: Budget) -> Finding | None:
        instances = propose(part, strategy, share, self.budget, self.e.memory_mb)
        if instances is None:
            return None
        # E needs milliseconds for these, unless cvc5 used a clause without instantiating it.
        for wanted in (is_ground, None):
            goals, clauses = (list(filter(wanted, c)) for c in (part.goals, part.clauses))
            confirming = self.budget.share(_CONFIRMING)
            run = self._run(part, goals, [*instances, *clauses], SHORTEST, confirming)
            if run.verdict is Verdict.REFUTED:
                return Finding(run, instances=instances)
        return None

    def _run(
        self, part: Slice, goals: Sequence[str], clauses: Sequence[str], name: str, share: Budget
    ) -> Run:
        job = part.job(goals, clauses, name, None, self.traced, kept_limit=share.clauses)
        run = self.e.run(job, share)
        share.meter.processed += run.processed_count
        return run
