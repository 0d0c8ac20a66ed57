import keras
import numpy as np
import pytest
from msgspec.structs import replace

from ntp_tf.errors import InputError
from ntp_tf.layers.link_exchange import Exchange
from ntp_tf.library.retrieval import shortlist
from ntp_tf.tasks.premises import layout
from ntp_tf.tasks.premises.networks.batches import ABSENT, collect
from ntp_tf.tasks.premises.networks.deepmath import Draws
from ntp_tf.tasks.premises.networks.presets import PRESETS
from ntp_tf.tasks.premises.networks.reranker import all_in_top_32, both_losses, thinned

SIZES = {"words": 20}


def test_the_network_and_the_library_agree_on_the_graph():
    assert layout.NODES == {"feature": shortlist.FEATURE_NODES, "proof": shortlist.PROOF_NODES}
    assert layout.NODE_WIDTH == shortlist.NODE_WIDTH


def test_messages_pass_only_between_premises_that_share_a_node():
    keras.utils.set_random_seed(0)
    exchange, links = Exchange(8), np.array([[0, 0, 0], [1, 0, 2], [2, 1, 0], [2, 1, 1]])

    def messages(layer, first, links=links):
        premises = np.array([[first] * 4, [1] * 4, [2] * 4], np.float32)
        belief, nodes = np.ones((3, 1), np.float32), np.ones((2, 8), np.float32)
        return layer(premises, belief, nodes, links)[0].numpy()

    padded = np.pad(links, ((0, 2), (0, 0)), constant_values=-1)
    assert np.array_equal(messages(exchange, 5, padded), messages(exchange, 5))
    changed = (messages(exchange, 0) != messages(exchange, 5)).any(axis=1)
    assert changed.tolist() == [True, True, False]
    copy = keras.saving.deserialize_keras_object(keras.saving.serialize_keras_object(exchange))
    copy.set_weights(exchange.get_weights())
    assert np.array_equal(messages(copy, 5), messages(exchange, 5))


def test_the_papers_preset_has_the_papers_sizes():
    network = replace(PRESETS["deepmath-1"], length=8).network(SIZES)
    kernels = [tuple(layer.kernel.shape) for layer in network.premise_tower.stack]
    assert kernels == [(5, 80, 128), (5, 128, 512), (5, 512, 1024)]
    assert PRESETS["deepmath-2"].embedding == 1024


def shortlists(goals):
    """Every goal needs `common` and a fact of its own, and lists 38 others."""
    records = [
        {"conjecture": f"c{n}", "premise": ["common", *(f"p{n + k}" for k in range(39))]}
        | {"needed": [1, 1] + [0] * 38, **dict.fromkeys(layout.GRAPH, b"")}
        for n in range(goals)
    ]
    arrays = collect(records, numbers := {})
    return arrays | {"words": np.arange(len(numbers) + 1)[:, None]}, numbers


def test_every_goal_meets_the_whole_pool_with_its_own_labels():
    arrays, numbers = shortlists(50)
    pool = np.array([*sorted(numbers[text] for text in ("common", "p0", "p1", "c1")), 0])
    labels, _ = Draws(arrays, 4, 2).pairs([0, 1], pool)
    assert labels.tolist() == [[1, 1, 0, 0, ABSENT], [1, 0, 1, ABSENT, ABSENT]]


def test_the_bias_is_the_odds_with_which_pairs_are_really_drawn():
    arrays, numbers = shortlists(400)
    draws, rng = Draws(arrays, 4, 8), np.random.default_rng(0)
    pools = [draws.pool([100, *rng.choice(400, 7)], rng) for _ in range(3000)]
    rows = np.array([numbers[text] for text in ("common", "p120", "p300")])  # listed or not
    unneeded = np.mean([np.isin(rows, pool) for pool in pools], axis=0)
    np.testing.assert_allclose(draws.pairs([100], rows)[1][0], -np.log(unneeded), atol=0.25)


def test_a_thinned_shortlist_keeps_what_is_needed_and_knows_the_chances_of_the_rest():
    needed, rng = np.isin(np.arange(400), [3, 390]), np.random.default_rng(0)
    counted = np.zeros(400)
    for _ in range(2000):
        taken, chances = thinned(needed, 80, rng)
        assert len(taken) == 80
        assert {3, 390} <= set(taken)
        counted[taken] += 1 / chances / 2000
    counted[needed] = 1
    np.testing.assert_allclose(counted.reshape(-1, 50).mean(axis=1), 1, atol=0.05)
    assert thinned(needed[:80], 80, rng)[1].tolist() == [1] * 80


def test_a_reranker_refuses_records_without_a_graph():
    with pytest.raises(InputError, match="texts_only"):
        PRESETS["reranker-small"].batches(shortlists(4)[0], 2, np.random.default_rng(0))


def test_padding_adds_nothing_to_the_loss_or_the_metric():
    labels = np.array([[1, 0] + [ABSENT] * 40], np.float32)
    logits = np.array([[[0, 0]] * 2 + [[9, 9]] * 40], np.float32)
    assert both_losses(labels, logits).numpy() == pytest.approx(2 * np.log(2) * 1.2 / 8)
    assert all_in_top_32(labels, logits).numpy() == 1
    assert all_in_top_32(np.maximum(labels, 0), logits).numpy() == 0
