"""The theorems that a loop works on, and the library of their proofs.

In a corpus with an order, those are the theorems without a known proof, and each may use every
earlier fact. In a folder they are all the problems, and each may use only its own axioms.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ntp_tf.bench.suites import Suite
from ntp_tf.corpora.corpus import open_corpus
from ntp_tf.corpora.ordered import OrderedCorpus
from ntp_tf.corpora.problems import Corpus
from ntp_tf.corpora.splits import Split, split_of
from ntp_tf.corpora.tstp import spelled
from ntp_tf.corpora.twins import formula_digest
from ntp_tf.errors import InputError
from ntp_tf.library.library import Library, Use
from ntp_tf.library.sources import facts_of, from_corpus
from ntp_tf.logic.problem import Problem, ProblemReader

type Proofs = Mapping[str, Sequence[str]]  # each theorem's premises
KNOWN_VALID = 60  # of a corpus's own proofs: enough to measure a network's accuracy on


@dataclass(frozen=True)
class Theorems:
    source: Path

    @cached_property
    def corpus(self) -> Corpus:
        corpus = open_corpus(self.source)
        corpus.check_split()
        return corpus

    @property
    def ordered(self) -> bool:
        return isinstance(self.corpus, OrderedCorpus)

    @property
    def suite(self) -> Suite:
        variants = ("goal", "chainy") if self.ordered else ("given", "given")
        return Suite(self.corpus.name, *variants, 0, needs_library=self.ordered, hard=self.ordered)

    def names(self, split: Split, sample: int | None) -> list[str]:
        return self.suite.names(self.corpus, split)[:sample]

    def known_valid(self) -> Proofs:
        if not isinstance(corpus := self.corpus, OrderedCorpus):
            return {}
        names = [name for name in corpus.names("valid") if name in corpus.proofs]
        return {name: corpus.proofs[name] for name in names[:KNOWN_VALID]}

    def library(self, proofs: Proofs) -> Library:
        """All the facts, with these proofs and a corpus's known ones of training theorems."""
        uses = (use for name, premises in proofs.items() for use in self._uses(name, premises))
        return self._unproved.with_uses(uses)

    def offer_a_choice(self, premises: int) -> bool:
        """Whether a valid theorem has more facts to choose from than so many."""
        valid = (self._problems.get(name) for name in self.corpus.names("valid"))
        return self.ordered or any(each and len(each.axioms) > premises for each in valid)

    @cached_property
    def _unproved(self) -> Library:
        if isinstance(self.corpus, OrderedCorpus):
            return from_corpus(self.corpus)
        facts = [fact for problem in self._problems.values() for fact in facts_of(problem)]
        goals = [problem.conjecture(spelled(name)) for name, problem in self._problems.items()]
        return Library.empty().with_statements([*facts, *goals])

    @cached_property
    def _problems(self) -> dict[str, Problem]:
        """Those of a folder that have a goal to rank premises for."""
        reader, problems = ProblemReader(), {}
        for name in self.corpus.problem_names():
            with suppress(InputError):  # it has no proof, so nothing is learnt from it
                problem = self.corpus.problem(name).read(reader)
                # A library splits by name, and namesakes in two folders have longer names.
                fair = split_of(name) == self.corpus.split_of(name)
                if fair and problem.conjectures and not problem.higher_order:
                    problems[name] = problem
        return problems

    def _uses(self, name: str, premises: Sequence[str]) -> Iterator[Use]:
        library = self._unproved
        rows = [row for premise in premises for row in library.fact_rows(premise)]
        if self.ordered:
            yield from (Use(library.rows(name)[0], row) for row in rows)
        elif problem := self._problems.get(name):
            # Problems may give one name to different axioms.
            own = {formula_digest(fact.formula) for fact in problem.axioms if fact.name in premises}
            theorem = library.rows(spelled(name))[-1]
            yield from (Use(theorem, row) for row in rows if int(library.digests[row]) in own)
