"""The three "Double Seq2Seq RNNs" of Yuan's "Neural Theorem Prover", equations 1 to 4."""

import functools
from typing import Any

import keras
from keras import ops

# The paper's cell is `rnn`: tanh(W [state; input] + b). It leaves the others as future work.
CELLS = {
    "rnn": keras.layers.SimpleRNN,
    "lstm": functools.partial(keras.layers.LSTM, use_cudnn=False),
    "gru": functools.partial(keras.layers.GRU, use_cudnn=False),
}
HEADS = ("static", "dynamic", "control")
_CORE_AXIOMS = 3


@keras.saving.register_keras_serializable("ntp_tf")
class DoubleRnn(keras.Model):
    """RNN_S encodes a sentence; RNN_P turns the goal's code q into `length` choices of an axiom.

        (1)          z_i = tanh(W_S [z_(i-1); V(w_i)] + b_S),  q = the last z
                     h_t = tanh(W_P [q; h_(t-1)] + b_1)
        (2) static   softmax(U_0 h_t + b_2)
        (3) dynamic  softmax(P tanh(U_1 h_t + b_2)),  P = RNN_S of every axiom
        (4) control  softmax(U_3 tanh(U_2 h_t + b_2))

    Sentences are padded on the left with token 0, a zero vector that the RNN reads unmasked. Words
    and states share one `width`, as the shape of the paper's W_S implies. Its "dropout rate 0.9"
    on the inputs of both RNNs is `keep`, the share kept.

    `goal` is (batch, tokens). The dynamic model also takes a `list` for all goals, (1, n, tokens).
    In training it starts with the core axioms, and its facts with `padding` pads or more.
    """

    def __init__(
        self,
        head: str,
        vocabulary: int,
        axioms: int,
        length: int,
        cell: str = "rnn",
        width: int = 128,
        keep: float = 0.9,
        padding: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if head not in HEADS or cell not in CELLS:
            raise ValueError(f"head is one of {HEADS} and cell of {(*CELLS,)}; got {head}, {cell}")
        self.head, self.length, self.width, self.padding = head, length, width, padding
        self.sizes = {"vocabulary": vocabulary, "axioms": axioms, "cell": cell, "keep": keep}
        # Words that no training goal uses are told apart only by their first values.
        spread = keras.initializers.RandomNormal(stddev=0.3)
        self.words = keras.layers.Embedding(vocabulary, width, spread, name="words")
        self.dropout = keras.layers.Dropout(1 - keep)
        self.rnn_s = CELLS[cell](width, return_state=True)
        self.rnn_p = CELLS[cell](width, return_sequences=True)
        if head != "static":
            self.hidden = keras.layers.Dense(width, activation="tanh")  # U_1 or U_2, and b_2
        if head != "dynamic":
            self.choices = keras.layers.Dense(axioms, use_bias=head == "static")  # U_0 or U_3

    def build(self, input_shape: Any = None) -> None:
        for layer in self.layers:
            layer.build((None, None, self.width))

    def encode(self, sentences: Any, training: bool = False, padding: int = 0) -> Any:
        """Equation 1. The first `padding` tokens are pads in every row, and are read just once."""
        start = None
        if padding:
            _, *padded = self.rnn_s(ops.zeros((1, padding, self.width)))
            start = [ops.tile(state, (ops.shape(sentences)[0], 1)) for state in padded]
        tokens = sentences[:, padding:]
        vectors = self.words(tokens) * ops.cast(tokens[:, :, None] > 0, "float32")
        return self.rnn_s(self.dropout(vectors, training=training), initial_state=start)[0]

    def call(self, inputs: dict[str, Any], training: bool = False) -> Any:
        """Logits (batch, length, axioms)."""
        q = ops.repeat(self.encode(inputs["goal"], training)[:, None], self.length, axis=1)
        h = self.rnn_p(self.dropout(q, training=training))
        if self.head == "static":
            return self.choices(h)
        if self.head == "control":
            return self.choices(self.hidden(h))
        listed = inputs["list"][0]
        if training:  # the same codes for a fifth of the work
            core, facts = listed[:_CORE_AXIOMS], listed[_CORE_AXIOMS:]
            p = ops.concatenate([self.encode(core, True), self.encode(facts, True, self.padding)])
        else:
            p = self.encode(listed)
        return ops.matmul(self.hidden(h), ops.transpose(p))

    def get_config(self) -> dict[str, Any]:
        own = {
            "head": self.head,
            "length": self.length,
            "width": self.width,
            "padding": self.padding,
        }
        return {**super().get_config(), **own, **self.sizes}
