"""The Beam job, training and export of the premise selectors."""

from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from msgspec.structs import replace

from ntp_tf.corpora.splits import SPLITS, sample_of
from ntp_tf.errors import InputError
from ntp_tf.inference.local import LocalModel
from ntp_tf.inference.models import ModelLocation
from ntp_tf.inference.warm_up import warm_up
from ntp_tf.library.library import Library
from ntp_tf.library.retrieval.network import NetworkSelector
from ntp_tf.library.retrieval.ranker import Ranker
from ntp_tf.library.sources import Additions, build
from ntp_tf.logic.reader import parse, parse_formula
from ntp_tf.tasks.configs import load
from ntp_tf.tasks.premises.definitions import defined_weights
from ntp_tf.tasks.premises.examples import Sampling, write_premise_examples
from ntp_tf.tasks.premises.features import split_words, word_counts
from ntp_tf.tasks.premises.gate import PremiseGate
from ntp_tf.tasks.premises.layout import GRAPH, SIGNALS
from ntp_tf.tasks.premises.networks.batches import collect
from ntp_tf.tasks.premises.networks.presets import PRESETS
from ntp_tf.tasks.premises.signatures import FEATURES
from ntp_tf.tasks.premises.task import PremiseTask
from ntp_tf.training import fit
from ntp_tf.training.config import Config, Train
from ntp_tf.training.export import export
from tests import miniature
from tests.miniature import FORMULAS, HARD, PROOFS

TASK = PremiseTask()
PIPELINES = Path(__file__).parents[3] / "pipelines"
TEXTS = ("conjecture", "problem", "setting", "premise")
pytestmark = pytest.mark.xdist_group("premise_task")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return miniature.mizar40(tmp_path_factory.mktemp("mizar"))


@pytest.fixture(scope="module")
def records(source, tmp_path_factory):
    out = tmp_path_factory.mktemp("records")
    write_premise_examples([source], str(out), Sampling(shortlist=48))
    files = {split: [str(path) for path in out.glob(f"{split}/*")] for split in SPLITS}
    return {s: list(tf.data.TFRecordDataset(files[s], "GZIP").as_numpy_iterator()) for s in SPLITS}


@pytest.fixture(scope="module", params=["reranker-small", "deepmath-1-small"])
def trained(request, records, tmp_path_factory):
    """The exported model, and its validation loss before and after training."""
    train = Train(steps=40, batch_size=4, learning_rate=0.005)
    network = {"preset": request.param, "premises": 48, "length": 40}
    network |= {"drawn": 24} if "reranker" in request.param else {}
    config = TASK.complete(Config("premises", network=network, train=train), Path())
    preset = config.preset(PRESETS)
    words = word_counts(list(FORMULAS.values()), preset.unit)
    vocabularies = {"words": preset.vocabulary(words)}
    encoder = preset.encoder(vocabularies)
    arrays = [[encoder.arrays([tf.io.parse_example(records[s], FEATURES)])] for s in SPLITS[:2]]
    network = fit.build(preset, vocabularies)
    untrained = config.updated({"train.steps": 0}).train
    losses = [fit.fit(preset, each, network, *arrays)["valid_loss"] for each in (untrained, train)]
    path = tmp_path_factory.mktemp("models") / "premises" / "1"
    export(TASK, config, network, encoder, vocabularies, FEATURES, records["valid"][:2], str(path))
    warm_up(LocalModel(path), path)
    return LocalModel(path), losses


def test_words():
    formula = tf.constant(["![Ab]: (p(Ab,'x Y') => ~ (0 != f(Ab) & $true))"])
    symbols = ["p", "'x Y'", "=>", "~", "0", "!=", "f", "$true"]
    assert [w.decode() for w in split_words(formula, "symbols").to_list()[0]] == symbols
    assert split_words(formula, "tokens").to_list()[0][:4] == [b"!", b"Ab", b"p", b"Ab"]
    characters = split_words(tf.constant(["p (é)", ""]), "characters").to_list()
    assert characters == [[b"p", b"(", "é".encode(), b")"], []]


def test_records_are_split_by_theorem(records):
    for split in SPLITS:
        examples = map(tf.train.Example.FromString, records[split])
        found = {e.features.feature["problem"].bytes_list.value[0].decode() for e in examples}
        assert found == set(sample_of(PROOFS.keys() - HARD, split))


def test_a_source_without_proofs_is_refused(tmp_path):
    with pytest.raises(InputError, match="no proved theorem falls in the train split"):
        write_premise_examples([PIPELINES / "sets"], str(tmp_path), Sampling())


def test_training_lowers_the_validation_loss(trained):
    before, after = trained[1]
    assert after < 0.7 * before


def test_a_record_scores_as_the_ranker_does(trained, records, source):
    model, library = trained[0], build(Additions([source]))[0]
    features = [tf.train.Example.FromString(each).features.feature for each in records["valid"]]
    outputs = model.predict("examples", {"examples": records["valid"]})
    compared = 0
    for feature, scores in zip(features, outputs["scores"], strict=True):
        text = {name: [v.decode() for v in feature[name].bytes_list.value] for name in TEXTS}
        ranking = Ranker(NetworkSelector(model), library).rank_library(
            parse_formula(text["conjecture"][0]), text["problem"][0]
        )
        plain = text["setting"] == ["exact order, with proofs"]
        if plain and ranking.candidates == len(text["premise"]):
            compared += np.allclose(-np.sort(-scores[: ranking.scored]), ranking.scores, atol=0.05)
    assert compared >= 2


def test_a_score_does_not_depend_on_the_rest_of_its_batch(trained):
    goals, premises = ["p0(a)", "", "r1(" * 99], ["linked(a)", "![A]: joined(A,k1) " * 9, "é"]
    together = trained[0].predict("serving_default", {"conjecture": goals, "premise": premises})
    for goal, premise, score in zip(goals, premises, together["score"], strict=True):
        alone = trained[0].predict("serving_default", {"conjecture": [goal], "premise": [premise]})
        assert alone["score"] == pytest.approx([score], abs=1e-4)


@pytest.mark.parametrize("name", ["reranker-small", "deepmath-1-small"])
def test_a_served_score_is_the_logit_of_training(name):
    preset, formulas = replace(PRESETS[name], product=True), ["p(a)", "", "q(" * 500, "p(a) | ~q"]
    network, encoder = preset.network({"words": 5}), preset.encoder({"words": list("01pq(")})
    network.set_weights([weight + 0.05 for weight in network.get_weights()])  # the biases too
    served = preset.signatures(network, encoder)["serving_default"](["q(p)"] * 4, formulas)
    graph = {"signals": np.ones((4, SIGNALS), "<f2").tobytes()}
    record = {"conjecture": "q(p)", "premise": formulas, "needed": [1] * 4}
    arrays = collect([dict.fromkeys(GRAPH, b"") | graph | record], {})
    arrays["words"] = encoder.padded(["q(p)", *formulas])
    inputs, _ = next(preset.batches(arrays, 1, np.random.default_rng(0)))
    logits = (network(inputs) if "deepmath" in name else network(inputs)[..., 1]) - inputs["bias"]
    np.testing.assert_allclose(served["score"], logits[0, :4], rtol=1e-4)


def test_a_batch_of_graphs_ranks_as_each_record_is_served(records):
    preset, kept = PRESETS["reranker-small"], records["train"][:5]
    network, encoder = preset.network({"words": 5}), preset.encoder({"words": list("01pq(")})
    rng = np.random.default_rng(0)
    network.set_weights([w + rng.normal(0, 0.2, w.shape) for w in network.get_weights()])
    served = preset.signatures(network, encoder)["examples"](kept)["scores"].numpy()
    arrays = encoder.arrays([tf.io.parse_example(kept, FEATURES)])
    inputs, labels = next(preset.batches(arrays, 5, np.random.default_rng(0)))
    order, real = np.random.default_rng(0).permutation(5), labels[:, : served.shape[1]] >= 0
    logits = network(inputs).numpy()[:, : served.shape[1], 0]
    np.testing.assert_allclose(served[order][real], logits[real], atol=1e-3)


def test_texts_only_gives_each_theorem_once_and_no_graph(source, tmp_path):
    write_premise_examples([source], str(tmp_path), Sampling(shortlist=8, texts_only=True))
    files = list(map(str, tmp_path.glob("train/*")))
    records = tf.data.TFRecordDataset(files, "GZIP").as_numpy_iterator()
    features = [tf.train.Example.FromString(record).features.feature for record in records]
    assert len({each["problem"].bytes_list.value[0] for each in features}) == len(features) > 0
    assert {each[name].bytes_list.value[0] for each in features for name in GRAPH} == {b""}


@pytest.mark.parametrize("name", ["", "_deepmath1", "_deepmath2"])
def test_the_full_configs_are_valid(name):
    config = load(PIPELINES / f"premises{name}.toml")
    assert TASK.complete(config, Path()).search["selector"] == (
        "towers" if "deepmath" in name else "reranker"
    )
    assert config.gate["library"] in config.data["sources"]


def test_the_gate_builds_its_library_and_proves_from_the_models_slices(source):
    def proved(library, size):
        gate = PremiseGate(corpus=source, variant="goal", library=library, slices=(size,))
        return TASK.prove(ModelLocation(), gate, {}, "")

    assert proved(source, 8) == len(sample_of(PROOFS.keys() - HARD, "valid")) > 0
    assert proved(source, 1) == proved(None, 8) == 0


def test_stage_2_embeds_a_symbol_by_its_definition_and_keeps_it():
    text = """fof(a, axiom, ![X]: (p(X) | q(X))). fof(b, axiom, ![X]: (r(X) <=> ~p(X)))."""
    stage_1, libraries = (
        ModelLocation().open("premises"),
        [Library.empty().with_statements(parse(text))],
    )
    width = stage_1.predict("embed_premise", {"formula": ["p"]})["embedding"].shape[1]
    config = Config("premises", network={"preset": "deepmath-2-small", "embedding": width})
    preset = config.preset(PRESETS)
    vocabulary = preset.vocabulary(["X", "r", "q", "p"])
    network = fit.build(preset, {"words": vocabulary}, defined_weights(config, stage_1, libraries))
    r, q, p = network.words.get_weights()[0][-3:]
    assert np.allclose(p, q)  # one fact brings in both
    assert not np.allclose(p, r)
    assert not network.words.trainable_weights
    with pytest.raises(InputError, match=f"as {width} numbers"):
        defined_weights(config.updated({"network.embedding": 7}), stage_1, libraries)
