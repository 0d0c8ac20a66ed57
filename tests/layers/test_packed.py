"""Convolutions against the equations in Loos et al., stated in NumPy on one sequence at a time."""

import math

import numpy as np
import pytest
from keras import ops

from ntp_tf.layers.packed import PackedConvolution, max_pool, sum_pool
from ntp_tf.layers.wavenet import GatedConvolution, WaveNetBlock

LENGTHS = np.array([1, 11, 0, 4])
SEGMENTS = np.repeat(np.arange(4), LENGTHS).astype("int32")
X = np.random.default_rng(0).normal(size=(LENGTHS.sum(), 3)).astype("float32")
SEQUENCES = np.split(X, np.cumsum(LENGTHS)[:-1])


def convolve(x, kernel, bias, d):
    w = kernel.reshape(-1, x.shape[1], len(bias))
    s = len(w)
    out = np.tile(bias, (len(x), 1))
    for i in range(len(x)):
        for j in range(1, s + 1):
            if 0 <= (source := i - d * (j - math.ceil(s / 2))) < len(x):
                out[i] += x[source] @ w[j - 1]
    return out


def gated(x, kernel, bias, d):
    value, gate = np.split(convolve(x, kernel, bias, d), 2, axis=1)
    return x + np.tanh(value) / (1 + np.exp(-gate))


def block(x, *weights):
    y = x
    for level, d in enumerate([1, 2, 4]):
        y = gated(y, *weights[2 * level : 2 * level + 2], d)
    return x + y


CASES = {
    "convolution": (lambda: PackedConvolution(4, 5), lambda x, *w: convolve(x, *w, 1)),
    "even and dilated": (lambda: PackedConvolution(4, 2, 3), lambda x, *w: convolve(x, *w, 3)),
    "gated": (lambda: GatedConvolution(2), lambda x, *w: gated(x, *w, 2)),
    "block": (lambda: WaveNetBlock(3, dropout=0.5), block),
}


@pytest.fixture(params=CASES)
def case(request, randomised):
    make, equation = CASES[request.param]
    return randomised(make(), X, SEGMENTS), equation


def test_layer_follows_its_equation(case):
    layer, equation = case
    expected = np.concatenate([equation(x, *layer.get_weights()) for x in SEQUENCES])
    np.testing.assert_allclose(layer(X, SEGMENTS), expected, atol=1e-5)


def test_filler_changes_nothing(case):
    layer, _ = case
    filled = layer(np.pad(X, [(0, 5), (0, 0)], constant_values=9), np.append(SEGMENTS, [4] * 5))
    np.testing.assert_allclose(filled[: len(X)], layer(X, SEGMENTS), atol=1e-5)


def test_gradients(case, check_gradients):
    check_gradients(case[0], X, SEGMENTS)


def test_save_and_reload(case, check_reload):
    check_reload(case[0], X, SEGMENTS)


def test_feature_dropout_is_constant_along_a_sequence():
    identity = WaveNetBlock(depth=0, dropout=0.5)
    ones = np.ones((len(X), 64), "float32")
    masks = ops.convert_to_numpy(identity(ones, SEGMENTS, training=True)) - 1
    assert set(masks.flat) == {0, 2}
    assert len(np.unique(masks, axis=0)) == np.count_nonzero(LENGTHS)


def test_pools_skip_filler_and_give_zero_for_an_empty_sequence():
    x, segments = np.vstack([X, X[:1] + 99]), np.append(SEGMENTS, 4)
    maxima = [s.max(axis=0) if len(s) else np.zeros(3) for s in SEQUENCES]
    np.testing.assert_allclose(max_pool(x, segments, LENGTHS), maxima)
    sums = [s.sum(axis=0) for s in SEQUENCES]
    np.testing.assert_allclose(sum_pool(x, segments, LENGTHS), sums, atol=1e-5)


def test_a_bad_size_is_quoted():
    with pytest.raises(ValueError, match="dilation=0"):
        PackedConvolution(4, 3, 0)
