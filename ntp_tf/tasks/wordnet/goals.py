"""Axiom lists and goals for the three settings, drawn from WordNet by seed.

paper:  one list; its goals are split 80/10/10.
unseen: a list of its own for each split, with no link of WordNet in two of them.
nouns:  every fact of WordNet; goals of each proof length in equal numbers, split 80/10/10.

Constants are senses. With `words` the first two settings have Yuan's bare words instead, which make
some goals false of the world.
"""

import bisect
import functools
import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec

from ntp_tf.corpora.splits import SPLITS, split_of
from ntp_tf.corpora.wordnet import Nouns
from ntp_tf.errors import InputError
from ntp_tf.wordnet.axioms import CORE, About, AxiomList, Fact, Proof, facts_about
from ntp_tf.wordnet.search import consequences

_PATIENCE = 20_000  # fruitless draws in a row, after which WordNet has no more to give

type Constants = Literal["senses", "words"]


class Setting(msgspec.Struct, frozen=True):
    name: str
    goals: int  # for each list of senses
    steps: int  # of every proof; for nouns, of the longest
    facts: int = 8000  # in each list, but for nouns
    seed: int = 0
    constants: Constants = "senses"

    @classmethod
    def named(cls, name: str, **changes: int | str | None) -> "Setting":
        """One of SETTINGS, with those changes that are not None."""
        given = {field: value for field, value in changes.items() if value is not None}
        setting = msgspec.structs.replace(SETTINGS[name], **given)
        if setting.constants != "senses" and name == "nouns":
            raise InputError("bare words are for the settings paper and unseen, not for nouns")
        if setting.constants != "senses" and "goals" in given:
            raise InputError("a list of bare words gives what goals it can; set facts, not goals")
        return setting


SETTINGS = {
    "paper": Setting("paper", goals=2313, steps=2),
    "unseen": Setting("unseen", goals=2313, steps=2),
    "nouns": Setting("nouns", goals=14_000, steps=8),
}


class Theorems(NamedTuple):
    """One split: an axiom list, and goals with a shortest proof from it."""

    axioms: AxiomList
    proofs: dict[Fact, Proof]


def draw(nouns: Nouns, setting: Setting) -> dict[str, Theorems]:
    rng = random.Random(setting.seed)
    senses = list(nouns.glosses)
    about = functools.cache(functools.partial(facts_about, nouns))

    def listed(taken: Container[str]) -> AxiomList:
        """A list without the facts whose meaning is `taken`."""

        def free(facts: Iterable[Fact]) -> list[Fact]:
            return [fact for fact in facts if _meaning(fact) not in taken]

        if setting.constants == "senses":
            return _paper_list(lambda sense: free(about(sense)), senses, setting, rng)
        return _filled(free(_in_words(nouns, rng)), setting.facts)

    if setting.name == "unseen":
        return dict(_disjoint_lists(listed, setting.steps))
    if setting.name == "paper":
        axioms = listed(())
        proofs = _goals_of(axioms, setting.steps)
    else:
        axioms = AxiomList(fact for sense in senses for fact in about(sense))
        lengths = range(2, setting.steps + 1)
        proofs = {}
        for steps in lengths:
            proofs |= _random_goals(about, senses, steps, setting.goals // len(lengths), rng)
    splits: dict[str, Theorems] = {split: Theorems(axioms, {}) for split in SPLITS}
    for goal, proof in proofs.items():
        splits[split_of(_meaning(goal))].proofs[goal] = proof
    return splits


def _meaning(fact: Fact) -> str:
    """The same for `hypo(a, b)` and `hyper(b, a)`, so that the two never part between splits."""
    return f"{fact.subject} {'has' if fact.predicate == 'partOf' else 'is'} {fact.inherited}"


def _disjoint_lists(
    listed: Callable[[Container[str]], AxiomList], steps: int
) -> Iterator[tuple[str, Theorems]]:
    taken: set[str] = set()
    for split in SPLITS:
        axioms = listed(taken)
        # Two lists can reach one goal by different paths.
        found = _goals_of(axioms, steps)
        proofs = {goal: proof for goal, proof in found.items() if _meaning(goal) not in taken}
        taken.update(map(_meaning, (*axioms.facts, *proofs)))
        yield split, Theorems(axioms, proofs)


def _paper_list(
    about: About, senses: Sequence[str], setting: Setting, rng: random.Random
) -> AxiomList:
    """The facts of random proofs until they give enough goals, then facts that give none.

    The paper does not say how it chose. Of uniformly drawn facts, too few meet.
    """
    proofs = list(_random_goals(about, senses, setting.steps, setting.goals, rng).values())

    def first(count: int) -> AxiomList:
        return AxiomList(f for proof in proofs[:count] for f in proof if isinstance(f, Fact))

    needed = bisect.bisect_left(
        range(len(proofs)), setting.goals, key=lambda n: len(_goals_of(first(n), setting.steps))
    )
    facts = list(first(needed).facts)
    if len(facts) > setting.facts:
        raise InputError(f"{setting.goals} goals need {len(facts)} facts, not {setting.facts}")
    spare = [fact for sense in senses for fact in about(sense)]
    rng.shuffle(spare)
    facts += itertools.islice(_isolated(spare, facts), setting.facts - len(facts))
    rng.shuffle(facts)
    return _filled(facts, setting.facts)


def _in_words(nouns: Nouns, rng: random.Random) -> list[Fact]:
    """WordNet's links in a random order, each for all the single words of its two senses."""
    words = defaultdict(list)
    for word in filter(str.isalpha, nouns.senses):
        for sense in nouns.senses[word]:
            words[sense].append(word)
    links = [link for sense in nouns.glosses for link in facts_about(nouns, sense)]
    rng.shuffle(links)
    stated = (
        Fact(link.predicate, left, right)
        for link in links
        for left, right in itertools.product(words[link.left], words[link.right])
        if left != right
    )
    return list(dict.fromkeys(stated))


def _filled(facts: Sequence[Fact], size: int) -> AxiomList:
    if len(facts) < size:
        raise InputError(f"WordNet fills a list with only {len(facts)} facts, not {size}")
    return AxiomList(facts[:size])


def _isolated(candidates: Sequence[Fact], facts: Sequence[Fact]) -> Iterator[Fact]:
    """The candidates that no core axiom joins to `facts` or to an earlier candidate."""
    stated = set(facts)
    tops: set[tuple[str, str]] = set()
    bottoms: set[tuple[str, str]] = set()
    for number, fact in enumerate((*facts, *candidates)):
        top, bottom = (fact.predicate, fact.inherited), (CORE[fact.predicate].link, fact.subject)
        if number >= len(facts):
            if fact in stated or top in bottoms or bottom in tops:
                continue
            yield fact
        tops.add(top)
        bottoms.add(bottom)


def _goals_of(axioms: AxiomList, steps: int) -> dict[Fact, Proof]:
    """Everything whose shortest proof from `axioms` has so many steps."""
    return {
        goal: proof
        for subject in dict.fromkeys(fact.subject for fact in axioms.facts)
        for predicate in CORE
        for goal, proof in consequences(axioms.about, predicate, subject)
        if len(proof) == steps + 1
    }


def _random_goals(
    about: About, senses: Sequence[str], steps: int, count: int, rng: random.Random
) -> dict[Fact, Proof]:
    """Draw a sense and a predicate, then one of their goals with so many steps, if there is one."""
    proofs: dict[Fact, Proof] = {}
    fruitless = 0
    while len(proofs) < count:
        found = consequences(about, rng.choice(list(CORE)), rng.choice(senses))
        if new := [(g, p) for g, p in found if len(p) == steps + 1 and g not in proofs]:
            proofs.update([rng.choice(new)])
            fruitless = 0
        elif (fruitless := fruitless + 1) > _PATIENCE:
            raise InputError(f"found only {len(proofs)} goals of {steps} steps, not {count}")
    return proofs
