"""A premise selector's signatures.

serving_default  conjecture, premise (text) -> score, from the two texts alone
embed_premise    formula (text) -> embedding, which a library caches
rank             conjecture (text), premises (embeddings) and a reranker's graph -> scores
examples         records -> scores of each one's premises, the first as `score` and
                 `probability`, and `recall`: the share of needed premises among the best 32
"""

from collections.abc import Mapping
from typing import Any, override

import keras
import numpy as np
import tensorflow as tf

from ntp_tf.jobs.records import encode_example
from ntp_tf.layers.link_exchange import RELATIONS
from ntp_tf.library.retrieval.embeddings import EMBED_PREMISE
from ntp_tf.library.retrieval.network import RANK
from ntp_tf.tasks.premises.features import WordEncoder
from ntp_tf.tasks.premises.layout import GRAPH, NODE_WIDTH, NODES, SIGNALS
from ntp_tf.training.export import STRINGS

type Tensors = Mapping[str, tf.Tensor]

RECALL_AT = 32
MAX_PREMISES = 4096  # of a record, since the scores of a batch are padded to the longest
FEATURES = {
    "conjecture": tf.io.FixedLenFeature([], tf.string),
    "premise": tf.io.VarLenFeature(tf.string),
    "needed": tf.io.VarLenFeature(tf.float32),
    **{name: tf.io.FixedLenFeature([], tf.string, "") for name in GRAPH},
}
TOY_RECORD = encode_example({"conjecture": "p(a)", "premise": "p(a)", "needed": 1.0})
_GRAPH_SPECS = {
    "signals": tf.TensorSpec([None, None, SIGNALS], tf.float32),
    **{f"{kind}_nodes": tf.TensorSpec([None, None, NODE_WIDTH], tf.float32) for kind in NODES},
    **{f"{kind}_links": tf.TensorSpec([None, None, None], tf.uint8) for kind in NODES},
    "sizes": tf.TensorSpec([None, 1 + len(NODES)], tf.int32),  # premises, and nodes of each kind
}


class TextSignatures:
    """Of a selector that reads nothing but the two texts."""

    def __init__(self, network: keras.Model, encoder: WordEncoder) -> None:
        self.network, self.encoder = network, encoder
        self.embeddings = tf.TensorSpec([None, None, network.preset.widths[-1]], tf.float32)
        # Traced once each, however many signatures call them.
        self.embed = tf.function(self._embed, input_signature=[STRINGS])
        self.compare = tf.function(self._compare, input_signature=[STRINGS, self.embeddings])
        self.by_text = tf.function(self._by_text, input_signature=[STRINGS, self.embeddings])
        self.rank = self.by_text

    def by_name(self) -> dict[str, Any]:
        return {
            "serving_default": tf.function(self._score_pairs, input_signature=[STRINGS] * 2),
            EMBED_PREMISE: self.embed,
            RANK: self.rank,
            "examples": tf.function(self._score_records, input_signature=[STRINGS]),
        }

    def record_scores(self, record: Tensors, conjecture: tf.Tensor, premises: tf.Tensor) -> Any:
        return self.by_text(conjecture, premises)["scores"][0]

    def _through(self, tower: Any, texts: tf.Tensor) -> tf.Tensor:
        return self.network.embed_packed(tower, *self.encoder(texts), tf.size(texts))

    def _embed(self, formula: tf.Tensor) -> Tensors:
        return {"embedding": self._through(self.network.premise_tower, formula)}

    def _compare(self, conjecture: tf.Tensor, premises: tf.Tensor) -> tf.Tensor:
        distinct, which = tf.unique(conjecture)
        embedded = self._through(self.network.conjecture_tower, distinct)
        return self.network.compare(tf.gather(embedded, which), premises)

    def _by_text(self, conjecture: tf.Tensor, premises: tf.Tensor) -> Tensors:
        return {"scores": self.network.text_logits(self.compare(conjecture, premises))[..., 0]}

    def _score_pairs(self, conjecture: tf.Tensor, premise: tf.Tensor) -> Tensors:
        premises = self.embed(premise)["embedding"][:, None]
        return {"score": self.by_text(conjecture, premises)["scores"][:, 0]}

    def _score_record(self, example: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        record = tf.io.parse_single_example(example, FEATURES)
        listed, needed = record["premise"].values, record["needed"].values
        message = f"a record may hold at most {MAX_PREMISES:,} premises"
        with tf.control_dependencies([tf.Assert(tf.size(listed) <= MAX_PREMISES, [message])]):
            premises = self.embed(listed)["embedding"][None]
        scores = self.record_scores(record, record["conjecture"][None], premises)
        found = tf.gather(needed, tf.argsort(-scores[: tf.size(needed)])[:RECALL_AT])
        return scores, tf.math.divide_no_nan(tf.reduce_sum(found), tf.reduce_sum(needed))

    def _score_records(self, examples: tf.Tensor) -> Tensors:
        kinds = (tf.RaggedTensorSpec([None], tf.float32, ragged_rank=0), tf.float32)
        scores, recall = tf.map_fn(self._score_record, examples, fn_output_signature=kinds)
        first = scores.to_tensor(shape=[None, 1])[:, 0]
        outputs = {"scores": scores.to_tensor(), "score": first, "recall": recall}
        return outputs | {"probability": tf.sigmoid(first)}


class GraphSignatures(TextSignatures):
    """Of a reranker, whose `rank` also takes the graph of the shortlist."""

    def __init__(self, network: keras.Model, encoder: WordEncoder) -> None:
        super().__init__(network, encoder)
        inputs = [STRINGS, self.embeddings, *_GRAPH_SPECS.values()]
        self.rank = tf.function(self._rerank, input_signature=inputs)

    @override
    def record_scores(self, record: Tensors, conjecture: tf.Tensor, premises: tf.Tensor) -> Any:
        return tf.cond(
            record["signals"] == "",
            lambda: self.by_text(conjecture, premises)["scores"][0],
            lambda: self.rank(conjecture, premises, **_graph(record))["scores"][0],
        )

    def _rerank(
        self,
        conjecture: tf.Tensor,
        premises: tf.Tensor,
        signals: tf.Tensor,
        feature_nodes: tf.Tensor,
        proof_nodes: tf.Tensor,
        feature_links: tf.Tensor,
        proof_links: tf.Tensor,
        sizes: tf.Tensor,
    ) -> Tensors:
        arrays = (signals, feature_nodes, proof_nodes, feature_links, proof_links, sizes)
        graph = _end_to_end(dict(zip(_GRAPH_SPECS, arrays, strict=True)))
        return {"scores": self.network.rank(self.compare(conjecture, premises), graph)[..., 0]}


def _graph(record: Mapping[str, tf.Tensor]) -> dict[str, tf.Tensor]:
    """A record's bytes as one row of `rank`'s inputs."""
    lines = {
        name: tf.reshape(tf.io.decode_raw(record[name], tf.as_dtype(np.dtype(kind))), [-1, width])
        for name, (kind, width) in GRAPH.items()
    }
    graph = {name: tf.cast(values, tf.float32) for name, values in lines.items()}
    graph["signals"] = graph["signals"][:MAX_PREMISES]
    for kind, most in NODES.items():
        graph[f"{kind}_nodes"] = graph[f"{kind}_nodes"][:most]  # a link beyond these is an error
        links = tf.cast(lines[f"{kind}_links"], tf.int32)
        shape = [tf.shape(graph["signals"])[0], tf.shape(graph[f"{kind}_nodes"])[0]]
        graph[f"{kind}_links"] = tf.cast(tf.scatter_nd(links[:, :2], links[:, 2], shape), tf.uint8)
    lists = ("signals", *(f"{kind}_nodes" for kind in NODES))
    graph["sizes"] = tf.stack([tf.shape(graph[name])[0] for name in lists])
    return {name: values[None] for name, values in graph.items()}


def _end_to_end(graph: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
    """A request's graphs as the network takes them, with lists of links.

    TF Serving pads a batch with each tensor's first element, so `sizes` says what is real.
    """
    premises = tf.sequence_mask(graph["sizes"][:, 0], tf.shape(graph["signals"])[1])[..., None]
    graph["signals"] *= tf.cast(premises, tf.float32)
    for place, kind in enumerate(NODES, 1):
        nodes = tf.sequence_mask(graph["sizes"][:, place], tf.shape(graph[f"{kind}_nodes"])[1])
        masks = graph[f"{kind}_links"] * tf.cast(premises & nodes[:, None], tf.uint8)
        linked = tf.cast(tf.where(masks), tf.int32)
        bits = tf.cast(tf.gather_nd(masks, linked), tf.int32)[:, None] // 2 ** np.arange(RELATIONS)
        link, relation = tf.unstack(tf.cast(tf.where(bits % 2), tf.int32), 2, axis=1)
        goal, premise, node = tf.unstack(tf.gather(linked, link), 3, axis=1)
        ends = [goal * tf.shape(masks)[1] + premise, goal * tf.shape(masks)[2] + node]
        graph[f"{kind}_links"] = tf.stack([*ends, relation], axis=1)
        graph[f"{kind}_nodes"] = tf.reshape(graph[f"{kind}_nodes"], [-1, NODE_WIDTH])
    return graph
