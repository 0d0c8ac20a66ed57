import re
import subprocess
import sys
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from ntp_tf.corpora.splits import sample_of
from ntp_tf.errors import SetupError
from ntp_tf.inference.models import ModelLocation
from ntp_tf.inference.premise_selectors import open_selector
from ntp_tf.library.library import Library, Use
from ntp_tf.library.retrieval import blend, shortlist
from ntp_tf.library.retrieval import ranker as ranking_module
from ntp_tf.library.retrieval.network import NetworkSelector
from ntp_tf.library.retrieval.query import library_query
from ntp_tf.library.retrieval.ranker import Ranker
from ntp_tf.library.retrieval.selectors import BlendSelector, Latest, NearestNeighbours, Union
from ntp_tf.library.store import create_library, open_library
from ntp_tf.logic.problem import ProblemReader
from ntp_tf.logic.reader import parse, parse_formula
from ntp_tf.prover.budget import Budget, OutOfBudgetError
from tests.miniature import FORMULAS, PROOFS, fof

NAME = max(sample_of(PROOFS, "valid"), key=list(PROOFS).index)
GOAL = parse_formula(FORMULAS[NAME])


@pytest.fixture(params=["knn", "signals", "model"])
def selector(request):
    return open_selector(request.param)


class Counting:
    """The shipped model, under any digest, counting the formulas that it embeds."""

    def __init__(self, **info):
        self._model = ModelLocation().open("premises")
        self.info = msgspec.structs.replace(self._model.info, **info)
        self.embedded = 0

    def predict(self, signature, inputs):
        self.embedded += len(inputs.get("formula", ()))
        return self._model.predict(signature, inputs)


def names(ranking, top=None):
    return [premise.name for premise in ranking.premises[:top]]


def test_the_needed_facts_come_first_and_no_later_fact_comes_at_all(selector, library):
    ranking = Ranker(selector, library).rank_library(GOAL, NAME)
    assert set(names(ranking, 5)) >= set(PROOFS[NAME])
    assert sorted(names(ranking)) == sorted(list(FORMULAS)[: list(FORMULAS).index(NAME)])
    assert (np.diff(ranking.scores) <= 0).all()
    assert ranking.scored == (ranking.candidates if isinstance(selector, NetworkSelector) else 0)
    assert Ranker(selector, library).rank_library(GOAL, "hub").premises == []


def test_a_problem_gains_from_a_library_by_content_not_by_name(selector, library, corpus):
    axioms = corpus.problem(NAME, "chainy").read(ProblemReader()).axioms
    renamed = list(parse("".join(fof(a.name).replace("fof(", "fof(my_") for a in axioms)))

    def hub_score(ranker):
        ranking = ranker.rank_axioms(GOAL, renamed)
        assert sorted(ranking.premises, key=id) == sorted(renamed, key=id)
        return ranking.scores[names(ranking).index("my_hub")]

    assert hub_score(Ranker(selector, library)) > hub_score(Ranker(selector)) + 0.5


def test_a_new_proof_improves_the_ranking_of_similar_goals(selector, library):
    unproved = replace(library, uses=library.uses[:0])
    similar = next(name for name in PROOFS if PROOFS[name] == PROOFS[NAME])
    taught = unproved.with_uses(
        Use(*unproved.rows(similar), *unproved.rows(p)) for p in PROOFS[NAME]
    )
    before, after = (Ranker(selector, each).rank_library(GOAL, NAME) for each in (unproved, taught))
    assert after.scores[names(after).index("hub")] > before.scores[names(before).index("hub")] + 0.5


def test_the_model_follows_a_chain_of_symbols_that_it_has_never_seen():
    chain = [f"fof(s{n}, axiom, ![X]: (zork{n}(X) => zork{n + 1}(X)))." for n in range(3)]
    others = [f"fof(o{n}, axiom, ![X]: (blip{n}(X) => blip{n + 1}(X)))." for n in range(200)]
    axioms = list(parse(" ".join([*others[:100], *chain, *others[100:]])))
    ranker = Ranker(NetworkSelector(ModelLocation().open("premises")))
    ranking = ranker.rank_axioms(parse_formula("![X]: (zork0(X) => zork3(X))"), axioms)
    assert set(names(ranking, 3)) == {"s0", "s1", "s2"}


@pytest.mark.parametrize("goal", ["$false", "p", "![X]: X = X", "'é'(\"a b\", 1/2)"])
@pytest.mark.parametrize("axiom", ["$true", "p", "q(" * 900 + "a" + ")" * 900], ids=len)
def test_degenerate_problems_get_finite_scores(selector, library, goal, axiom):
    axioms = list(parse(f"fof(a, axiom, {axiom})."))
    with np.errstate(divide="raise", invalid="raise"):
        for known in (None, library, Library.empty().with_statements(axioms)):
            ranker = Ranker(selector, known)
            assert np.isfinite(ranker.rank_axioms(parse_formula(goal), axioms).scores).all()
        assert np.isfinite(ranker.rank_library(parse_formula(goal)).scores).all()


def test_a_restated_fact_is_ranked_once_with_the_votes_of_all_its_copies():
    text = """fof(first, axiom, ![X]: p(X)). fof(other, axiom, r). fof(copy, axiom, ![Y]: p(Y)).
              fof(t, conjecture, q(a))."""
    library = Library.empty().with_statements(parse(text)).with_uses([Use(3, 2)])
    ranking = Ranker(NearestNeighbours(), library).rank_library(parse_formula("q(b)"))
    assert names(ranking) == ["first", "other"]
    assert ranking.scores[0] > ranking.scores[1]


def test_without_selection_the_facts_come_latest_first(library):
    order = names(Ranker(Latest(), library).rank_library(GOAL))
    assert order == [entry.name for entry in reversed(library.entries)]
    name = list(PROOFS)[-1]
    earlier = names(Ranker(Latest(), library).rank_library(GOAL, name))
    assert earlier == order[order.index(name) + 1 :]


def test_facts_beyond_the_shortlist_and_the_pool_follow_in_order(library, monkeypatch):
    monkeypatch.setattr(blend, "POOL", 20)
    ranking = Ranker(NetworkSelector(Counting(settings={"shortlist": 8})), library).rank_library(
        GOAL
    )
    coarse = Ranker(BlendSelector(), library).rank_library(GOAL)
    assert (ranking.scored, len(ranking.premises)) == (8, len(FORMULAS))
    assert set(names(ranking, 8)) == set(names(coarse, 8))
    assert set(names(ranking, 20)) == set(names(coarse, 20))


def test_of_a_huge_problem_only_the_sieves_best_axioms_are_embedded(monkeypatch):
    monkeypatch.setattr(ranking_module, "HUGE", 100)
    monkeypatch.setattr(ranking_module, "KEPT", 50)
    others = "".join(f"fof(o{n}, axiom, p{n}(c{n}))." for n in range(500))
    axioms = list(parse(f"fof(far, axiom, ![X]: rare(X)). fof(t, axiom, $true). {others}"))
    ranker = Ranker(NetworkSelector(model := Counting()))
    ranker.prepare(axioms)
    ranking = ranker.rank_axioms(parse_formula("rare(a)"), axioms)
    assert names(ranking, 1) == ["far"]
    assert (model.embedded, ranking.scored, ranking.candidates) == (50, 50, 502)
    assert sorted(ranking.premises, key=id) == sorted(axioms, key=id)


@pytest.mark.parametrize("huge", [1, 100])
def test_ranking_axioms_stops_when_time_is_up(monkeypatch, huge):
    monkeypatch.setattr(ranking_module, "HUGE", huge)
    axioms = list(parse("fof(a, axiom, p). fof(b, axiom, q)."))
    with pytest.raises(OutOfBudgetError):
        Ranker(BlendSelector()).rank_axioms(GOAL, axioms, tick=Budget(0).tick)


def test_a_union_takes_the_best_of_each_selector(library):
    parts = [NearestNeighbours(own_vote=1e6), BlendSelector()]
    united = Ranker(Union(parts), library).rank_library(GOAL, NAME)
    tops = [set(names(Ranker(part, library).rank_library(GOAL, NAME), 3)) for part in parts]
    assert tops[0] != tops[1]
    assert set(names(united, 6)) >= tops[0] | tops[1]


def test_shared_axioms_are_embedded_once(corpus):
    reader, model = ProblemReader(), Counting()
    ranker = Ranker(NetworkSelector(model))
    problems = [corpus.problem(f"t{n}_mini", "chainy").read(reader) for n in (5, 9)]
    ranker.prepare(problems[0].axioms)
    assert model.embedded == len(problems[0].axioms)
    for problem in problems:
        ranker.rank_axioms(problem.goal, problem.axioms)
    assert model.embedded == len(problems[1].axioms)


def test_a_librarys_embeddings_are_cached_for_each_model(library, tmp_path):
    create_library(library, tmp_path)

    def embedded(opened, **info):
        model = Counting(**info)
        scores = Ranker(NetworkSelector(model), opened).rank_library(GOAL, NAME).scores
        return model.embedded, scores.tolist()

    count, scores = embedded(open_library(tmp_path))
    assert count == len(FORMULAS)
    assert embedded(open_library(tmp_path)) == (0, scores)
    assert embedded(open_library(tmp_path), digest="../another") == (count, scores)
    caches = list(tmp_path.glob("embeddings/*.npy"))
    assert len(caches) == 2
    for cache in caches:
        cache.write_bytes(cache.read_bytes()[:500])
    assert embedded(open_library(tmp_path)) == (count, scores)
    assert embedded(open_library(tmp_path).with_statements(parse("fof(n, axiom, n).")))[0] == 1


def test_every_signal_has_a_weight_and_a_place_whatever_order_they_come_in(library):
    signals = blend.retrieve(library_query(library, GOAL, NAME)).signals
    for fitted in blend.fitted_blends().values():
        assert sorted(fitted.second) == sorted(signals) == sorted(shortlist.SIGNALS)
        backwards = dict(reversed(signals.items()))
        assert np.array_equal(*(blend.blended(fitted.second, s) for s in (signals, backwards)))


def test_a_model_trained_on_other_signals_is_refused():
    with pytest.raises(SetupError, match=re.escape("signals of format 0")):
        NetworkSelector(Counting(settings={"graph_format": 0}))


def test_ranking_without_a_model_imports_no_tensorflow():
    check = "import sys, ntp_tf.library.retrieval.ranker; sys.exit('tensorflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_a_library_whose_cache_cannot_be_written_still_ranks(library, tmp_path):
    create_library(library, tmp_path)
    (tmp_path / "embeddings").touch()
    assert Ranker(NetworkSelector(Counting()), open_library(tmp_path)).rank_library(GOAL).scored
