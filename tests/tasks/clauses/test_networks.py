import keras
import numpy as np
import pytest
import tensorflow as tf
from msgspec.structs import replace

from ntp_tf.tasks.clauses.features.sequences import SequenceEncoder
from ntp_tf.tasks.clauses.networks.presets import DEFAULT, PAPER, PRESETS, SMALL

WORDS = ["<unknown>", "p", "q", "f"]
CONJECTURES = [f"(~p(sk{i}))" + "&(q(X1)|f(X1)=a)" * i for i in range(4)] * 15
CLAUSES = [
    f"{'~' * (i % 2)}p({'f(' * (i % 7)}sk1{')' * (i % 7)})" + "|q(X)" * (i % 3) for i in range(60)
]
CLAUSES[5], CLAUSES[6] = "", "|".join(["q(f(a))"] * 100)
LABELS = np.arange(60) % 5 == 0
PROCESSED = LABELS | (np.arange(60) % 2 == 0)


@pytest.fixture(scope="module")
def encoder():
    return SequenceEncoder(WORDS)


@pytest.fixture(scope="module")
def arrays(encoder):
    columns = CONJECTURES, CLAUSES, LABELS.astype(int), PROCESSED.astype(int)
    batch = dict(zip(("conjecture", "clause", "label", "processed"), columns, strict=True))
    absent = dict.fromkeys(["axioms", "axioms_id"], tf.sparse.from_dense([[""]] * 60))
    return encoder.arrays([{k: tf.constant(values) for k, values in batch.items()} | absent])


def batches(preset, arrays, seed=0):
    return list(preset.batches(arrays, 8, np.random.default_rng(seed)))


@pytest.mark.parametrize("name", ["default", *SMALL, "wavenet-medium"])
def test_training_batches_and_serving_give_the_same_scores(name, arrays, encoder):
    preset = replace(PRESETS[name], unprocessed=True)
    network = preset.network({"symbols": len(WORDS)})
    serve = preset.signatures(network, encoder)["serving_default"]
    served = serve(CONJECTURES, CLAUSES)["score"].numpy()
    alone = [serve(CONJECTURES[i : i + 1], CLAUSES[i : i + 1])["score"][0] for i in range(8)]
    np.testing.assert_allclose(alone, served[:8], atol=1e-4)
    assert serve(*[tf.constant([], tf.string)] * 2)["score"].shape == (0,)

    stored = served[np.argsort(np.arange(60) % 4, kind="stable")]  # arrays sort by conjecture
    for inputs, _, _ in batches(preset, arrays):
        real = inputs["rows"] >= 0
        scores = network.predict_on_batch(inputs)[real, 0]
        np.testing.assert_allclose(scores, stored[inputs["rows"][real]], atol=1e-4)


@pytest.mark.parametrize("unprocessed", [False, True])
def test_a_pass_holds_each_example_once_and_balances_the_labels(arrays, unprocessed):
    passed = batches(replace(DEFAULT, unprocessed=unprocessed), arrays)
    rows = np.concatenate([inputs["rows"] for inputs, _, _ in passed])
    assert sorted(rows[rows >= 0]) == list(np.flatnonzero(arrays["processed"] | unprocessed))
    labels, weights = (np.concatenate([batch[i] for batch in passed]).ravel() for i in (1, 2))
    assert weights[labels == 1].sum() == pytest.approx(weights[labels == 0].sum())
    assert not weights[rows < 0].any()


def test_tree_training_skips_only_the_tallest_trees(arrays):
    preset = replace(SMALL["tree-rnn-small"], unprocessed=True, train_levels=20)
    passed = batches(preset, arrays)
    assert sum((inputs["rows"] >= 0).sum() for inputs, _, _ in passed) == len(CLAUSES) - 1
    assert len(passed[0][0]["clauses"]["slots"]) <= 21


def test_every_batch_of_every_pass_has_one_shape(arrays):
    passed = batches(DEFAULT, arrays, 0) + batches(DEFAULT, arrays, 1)
    assert len({tuple(a.shape for a in keras.tree.flatten(batch)) for batch in passed}) == 1


def test_names_are_hidden_only_in_training(arrays):
    network = replace(DEFAULT, name_dropout=0.999, head_dropout=0).network({"symbols": 4})
    inputs = batches(DEFAULT, arrays)[0][0]
    nameless = dict(inputs)
    for tower in ("clauses", "conjectures"):
        nameless[tower] = {**inputs[tower], "names": 0 * inputs[tower]["names"]}
    np.testing.assert_allclose(network(inputs, training=True), network(nameless), atol=1e-6)
    assert not np.allclose(network(inputs), network(nameless))


def test_table_1_has_fourteen_distinct_presets():
    assert len(set(PAPER.values())) == 14
    assert sum(preset.unprocessed for preset in PAPER.values()) == 3


def test_the_papers_cnn_has_the_papers_size():
    convolutions = (5 * 256 + 1) * 1024 + 2 * (5 * 1024 + 1) * 1024
    embeddings = (10 + 6 * 64) * 256
    head = (2048 + 1) * 1024 + 1024 + 1
    network = PAPER["cnn-1024x3"].network({"symbols": 10})
    assert network.count_params() == 2 * (convolutions + embeddings) + head


def test_every_part_of_a_split_has_the_first_ones_batch_shapes(arrays):
    def shapes(part, size=64):
        return {
            batch[0]["conjectures"]["names"].shape
            for batch in DEFAULT.batches(part, size, np.random.default_rng(0))
        }

    other = {**arrays, "conjecture_of": np.zeros_like(arrays["conjecture_of"])}
    counted = DEFAULT.adapt(DEFAULT.network({"symbols": len(WORDS)}), [arrays, other])
    assert shapes(other) != shapes(arrays) == shapes({**other, **counted})
