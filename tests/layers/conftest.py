"""Checks that every layer must pass. Each takes the layer and its inputs, the features first."""

import keras
import numpy as np
import pytest
import tensorflow as tf


@pytest.fixture
def randomised():
    def randomise(layer, *inputs):
        layer(*inputs)
        rng = np.random.default_rng(1)
        layer.set_weights([rng.normal(0, 0.4, w.shape) for w in layer.get_weights()])
        return layer

    return randomise


@pytest.fixture
def check_gradients():
    def check(layer, *inputs):
        """Compare each weight's gradient with a central difference in a random direction."""

        @tf.function
        def loss_and_gradients():
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.sin(layer(*map(tf.constant, inputs))))
            return loss, tape.gradient(loss, layer.trainable_weights)

        rng = np.random.default_rng(2)
        for weight, gradient in zip(layer.trainable_weights, loss_and_gradients()[1], strict=True):
            value, direction = weight.numpy(), rng.normal(0, 1e-3, weight.shape)
            losses = []
            for sign in (1, -1, 0):
                weight.assign(value + sign * direction)
                losses.append(float(loss_and_gradients()[0]))
            predicted = np.sum(tf.convert_to_tensor(gradient).numpy() * direction)
            assert predicted != 0
            assert (losses[0] - losses[1]) / 2 == pytest.approx(predicted, rel=0.02, abs=2e-7)

    return check


@pytest.fixture
def check_reload(tmp_path):
    def check(layer, *inputs):
        symbols = [keras.Input(batch_shape=each.shape, dtype=each.dtype.name) for each in inputs]
        keras.Model(symbols, layer(*symbols)).save(tmp_path / "layer.keras")
        reloaded = keras.saving.load_model(tmp_path / "layer.keras")
        np.testing.assert_allclose(reloaded(list(inputs)), layer(*inputs), atol=1e-6)

    return check
