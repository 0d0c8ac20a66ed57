"""The three settings at their full size, on the installed WordNet."""

import itertools
import random
from collections import Counter

import pytest

from ntp_tf.corpora.wordnet import load_nouns
from ntp_tf.errors import InputError
from ntp_tf.tasks.wordnet.excerpts import Excerpts
from ntp_tf.tasks.wordnet.goals import SETTINGS, Setting, draw
from ntp_tf.wordnet.checker import proves


@pytest.fixture(scope="module")
def nouns():
    return load_nouns()


@pytest.fixture(scope="module")
def drawn(nouns):
    return {name: draw(nouns, setting) for name, setting in SETTINGS.items()}


def links(facts):
    return {(fact.predicate == "partOf", fact.subject, fact.inherited) for fact in facts}


@pytest.mark.parametrize("name", SETTINGS)
def test_proofs_check_and_no_goal_or_its_converse_is_in_two_splits(drawn, name):
    for axioms, proofs in drawn[name].values():
        assert all(proves(proof, goal, axioms) for goal, proof in proofs.items())
        assert not any(goal in axioms for goal in proofs)
    for one, other in itertools.combinations(drawn[name].values(), 2):
        assert not links(one.proofs) & links(other.proofs)


def test_the_papers_setting(drawn):
    sizes = [len(proofs) for _, proofs in drawn["paper"].values()]
    assert sizes == pytest.approx([1850, 231, 231], abs=30)
    assert {len(axioms) for axioms, _ in drawn["paper"].values()} == {8003}
    assert {len(proof) for proof in drawn["paper"]["train"].proofs.values()} == {3}


def test_unseen_lists_share_no_link(drawn):
    for one, other in itertools.combinations(drawn["unseen"].values(), 2):
        assert len(one.axioms) == len(other.axioms) == 8003
        assert not links(one.axioms.facts) & links(other.axioms.facts)


def test_all_nouns(drawn):
    axioms = drawn["nouns"]["test"].axioms
    predicates = Counter(fact.predicate for fact in axioms.facts)
    assert predicates == {"hyper": 75_850, "hypo": 75_850, "partOf": 9097}
    assert ("hypo", "poodle.n.01", "dog.n.01") in axioms
    assert ("hyper", "dog.n.01", "poodle.n.01") in axioms
    assert ("partOf", "paw.n.01", "canine.n.02") in axioms
    steps = Counter(len(p) - 1 for _, proofs in drawn["nouns"].values() for p in proofs.values())
    assert steps == dict.fromkeys(range(2, 9), 2000)


def test_an_excerpt_hides_the_proof_among_wrong_turns(drawn):
    axioms, proofs = drawn["nouns"]["train"]
    excerpts, rng = Excerpts(axioms), random.Random(0)
    for goal, proof in list(proofs.items())[::200]:
        excerpt = excerpts.around(proof, rng)
        assert len(excerpt) == 64
        assert proves(proof, goal, excerpt)
        assert any(fact.left == proof[2].left for fact in set(excerpt.facts) - set(proof))


def test_the_seed_decides_the_draw(nouns):
    def goals(seed):
        return draw(nouns, Setting.named("paper", goals=50, facts=200, seed=seed))["train"].proofs

    assert goals(1) == goals(1) != goals(2)


@pytest.mark.parametrize(
    ("changes", "message"), [({"facts": 10, "goals": 50}, "need"), ({"steps": 40}, "found only 0")]
)
def test_impossible_sizes(nouns, changes, message):
    with pytest.raises(InputError, match=message):
        draw(nouns, Setting.named("paper", **changes))


@pytest.mark.parametrize("name", ["paper", "unseen"])
def test_bare_words_give_lists_of_the_papers_size_with_checked_proofs(nouns, name):
    splits = draw(nouns, Setting.named(name, constants="words"))
    for axioms, proofs in splits.values():
        assert len(axioms) == 8003
        assert all(fact.left.isalpha() and fact.right.isalpha() for fact in axioms.facts)
        assert len(proofs) > 100
        assert all(proves(proof, goal, axioms) for goal, proof in proofs.items())
    for one, other in itertools.combinations(splits.values(), 2):
        assert not links(one.proofs) & links(other.proofs)


def test_a_fact_serves_more_goals_in_words_than_in_senses(nouns):
    def goals_for_each_used_fact(constants):
        proofs = draw(nouns, Setting.named("paper", constants=constants))["train"].proofs
        return len(proofs) / len({fact for proof in proofs.values() for fact in proof[1:]})

    assert goals_for_each_used_fact("words") > 1.2 * goals_for_each_used_fact("senses")


@pytest.mark.parametrize(("name", "changes"), [("nouns", {}), ("paper", {"goals": 100})])
def test_bare_words_refuse_what_they_cannot_honour(name, changes):
    with pytest.raises(InputError, match="bare words"):
        Setting.named(name, constants="words", **changes)
