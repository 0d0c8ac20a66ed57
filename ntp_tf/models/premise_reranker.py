"""Our selector: a graph network over a shortlist, the features it shares and known proofs.

Each premise starts from its retrieval signals and from two small towers over its text and the
conjecture's. Rounds of messages then let the likely premises call in the ones that they need.
A second pass may go over the best of them again, in rounds that also compare them in pairs.
"""

from collections.abc import Mapping

import keras
from keras import layers, ops

from ntp_tf.layers.packed import Tensor
from ntp_tf.layers.premise_attention import Attention, overlaps
from ntp_tf.layers.premise_exchange import Exchange, link_matrix
from ntp_tf.models.premise_towers import Count, Share, Size, Towers, TowersNetwork, Unit

# The graph's sizes, as `library.graph` makes it.
SIGNALS, NODE_WIDTH = 64, 14
NODES = {"feature": 320, "proof": 128}
BLEND_SCALE = 4  # the first signal is 1, and the last is retrieval's logit divided by this


class Reranker(Towers, frozen=True, kw_only=True):
    unit: Unit = "symbols"
    length: Size = 48
    embedding: Size = 48
    widths: tuple[Size, ...] = (64, 96)
    window: Size = 3
    hidden: Size = 96
    product: bool = True
    premises: Size = 768
    hide_words: Share = 0.2
    hide_all: Share = 0.1
    units: Size = 72
    rounds: Size = 6
    dropout: Share = 0.15
    focus: Size = 128  # how many premises the second pass takes
    focus_rounds: Count = 0
    thin_to: Count = 0  # a training batch keeps this many of a shortlist, its head above all
    hide_nodes: Share = 0.0
    worst_rank: Share = 0.0  # the weight in the loss of the rank of a proof's last premise

    def network(self, words: int) -> TowersNetwork:
        return RerankerNetwork(self, words)


class Round(layers.Layer):
    def __init__(self, preset: Reranker, attends: bool = False) -> None:
        super().__init__()
        self.normalise = layers.LayerNormalization()
        self.believe = layers.Dense(1, kernel_initializer="zeros")
        self.exchanges = [Exchange(preset.units) for _ in NODES]
        self.attend = Attention(preset.units) if attends else None
        self.from_all = layers.Dense(2 * preset.units, use_bias=False)
        self.widen = layers.Dense(2 * preset.units)
        self.drop = layers.Dropout(preset.dropout)
        self.narrow = layers.Dense(preset.units)

    def build(self, state_shape: object) -> None:
        """The layers are built by the first call."""

    def call(
        self,
        state: Tensor,
        prior: Tensor,
        present: Tensor,
        graphs: list[list[Tensor]],
        pairs: Tensor | None = None,
        training: bool = False,
    ) -> tuple[Tensor, list[list[Tensor]]]:
        """Each of `graphs` is the nodes, links and degrees of one kind of node."""
        premises = self.normalise(state)
        belief = ops.sigmoid(prior + self.believe(premises)) * present
        messages, updated = [], []
        for exchange, (nodes, links, degree) in zip(self.exchanges, graphs, strict=True):
            message, nodes = exchange(premises, belief, nodes, links, degree)
            messages.append(message)
            updated.append([nodes, links, degree])
        if self.attend:
            messages.append(self.attend(premises, belief, pairs))
        mass = ops.sum(belief, axis=1, keepdims=True)
        mean = ops.sum(premises * belief, axis=1, keepdims=True) / (mass + 1)
        hidden = self.widen(ops.concatenate([premises, *messages], axis=-1))
        hidden += self.from_all(ops.concatenate([mean, ops.log1p(mass)], axis=-1))
        return state + self.narrow(self.drop(ops.relu(hidden), training=training)), updated


class SecondPass(layers.Layer):
    """Corrects the logits of the premises that the first pass likes best."""

    def __init__(self, preset: Reranker) -> None:
        super().__init__()
        self.focus = preset.focus
        self.worths = [layers.Dense(1, "softplus", kernel_initializer="zeros") for _ in NODES]
        self.rounds = [Round(preset, attends=True) for _ in range(preset.focus_rounds)]
        self.normalise = layers.LayerNormalization()
        self.correction = layers.Dense(1, kernel_initializer="zeros")

    def build(self, state_shape: object) -> None:
        """The layers are built by the first call."""

    def call(
        self,
        state: Tensor,
        logits: Tensor,
        present: Tensor,
        graphs: list[list[Tensor]],
        training: bool = False,
    ) -> Tensor:
        goals, count = ops.shape(state)[:2]
        best = ops.argsort(ops.where(present > 0, -logits, 1e9)[..., 0])[:, : self.focus]
        rows = best + count * ops.arange(goals, dtype="int32")[:, None]

        def of_best(values: Tensor) -> Tensor:
            return ops.take(ops.reshape(values, (goals * count, ops.shape(values)[2])), rows, 0)

        state, logits, present = map(of_best, (state, logits, present))
        graphs = [[nodes, of_best(links), of_best(degree)] for nodes, links, degree in graphs]
        kinds = zip(graphs, self.worths, strict=True)
        pairs = ops.concatenate([overlaps(g[1], worth(g[0])) for g, worth in kinds], axis=-1)
        for each in self.rounds:
            state, graphs = each(state, logits, present, graphs, pairs, training=training)
        places = ops.arange(count, dtype="int32")[:, None] == best[:, None]
        return ops.matmul(ops.cast(places, state.dtype), self.correction(self.normalise(state)))


class RerankerNetwork(TowersNetwork):
    def __init__(self, preset: Reranker, words: int) -> None:
        super().__init__(preset, words)
        self.drop = layers.Dropout(preset.dropout)
        self.widen = layers.Dense(2 * preset.units, "relu")
        self.narrow = layers.Dense(preset.units)
        self.node_inputs = [layers.Dense(preset.units, "relu") for _ in NODES]
        self.rounds = [Round(preset) for _ in range(preset.rounds)]
        self.normalise = layers.LayerNormalization()
        self.correction = layers.Dense(1, kernel_initializer="zeros")
        self.second_pass = SecondPass(preset) if preset.focus_rounds else None
        self.hide_nodes = preset.hide_nodes

    def text_logits(self, pairs: Tensor) -> Tensor:
        return self.pair_logit(pairs) - 4  # few of a shortlist are needed: start low

    def rank(self, pairs: Tensor, graph: Mapping[str, Tensor], training: bool = False) -> Tensor:
        signals = ops.cast(graph["signals"], "float32")
        present, prior = signals[..., :1], BLEND_SCALE * signals[..., -1:]
        evidence = ops.concatenate([2 * signals - 0.5, self.drop(pairs, training=training)], -1)
        state = self.narrow(self.widen(evidence))
        graphs = []
        for kind, dense in zip(NODES, self.node_inputs, strict=True):
            bits = graph[f"{kind}_links"]
            if training and self.hide_nodes:
                chance = keras.random.uniform(ops.shape(bits[:, :1]), seed=self.seeds)
                bits *= ops.cast(chance >= self.hide_nodes, bits.dtype)
            links = link_matrix(bits)
            nodes = dense(2 * ops.cast(graph[f"{kind}_nodes"], "float32"))
            graphs.append([nodes, links, ops.sum(links, axis=-1, keepdims=True)])
        for each in self.rounds:
            state, graphs = each(state, prior, present, graphs, training=training)
        first = prior + self.correction(self.normalise(state))
        if not self.second_pass:
            return ops.concatenate([first, self.text_logits(pairs)], axis=-1)
        second = first + self.second_pass(state, first, present, graphs, training=training)
        return ops.concatenate([second, self.text_logits(pairs), first], axis=-1)
