"""A premise selector's signatures.

serving_default  conjecture, premise (text) -> score, from the two texts alone
embed_premise    formula (text) -> embedding, which a library caches
rank             conjecture (text), premises (embeddings) and a reranker's graph -> scores
examples         records -> scores of each one's premises, the first as `score` and
                 `probability`, and `recall`: the share of needed premises among the best 32
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from ntp_tf.features.premise_words import WordEncoder
from ntp_tf.jobs.records import encode_example
from ntp_tf.library.embeddings import EMBED_PREMISE
from ntp_tf.library.learned import RANK
from ntp_tf.models.premise_batches import GRAPH
from ntp_tf.models.premise_reranker import NODE_WIDTH, NODES, SIGNALS, Reranker
from ntp_tf.models.premise_towers import Towers, TowersNetwork
from ntp_tf.training.export import STRINGS

RECALL_AT = 32
FEATURES = {
    "conjecture": tf.io.FixedLenFeature([], tf.string),
    "premise": tf.io.VarLenFeature(tf.string),
    "needed": tf.io.VarLenFeature(tf.float32),
    **{name: tf.io.FixedLenFeature([], tf.string, "") for name in GRAPH},
}
SAMPLE = encode_example({"conjecture": "p(a)", "premise": "![X]: p(X)"})
_GRAPH_SPECS = {
    "signals": tf.TensorSpec([None, None, SIGNALS], tf.float32),
    **{f"{kind}_nodes": tf.TensorSpec([None, None, NODE_WIDTH], tf.float32) for kind in NODES},
    **{f"{kind}_links": tf.TensorSpec([None, None, None], tf.uint8) for kind in NODES},
    "sizes": tf.TensorSpec([None, 1 + len(NODES)], tf.int32),  # premises, and nodes of each kind
}


def signatures(network: TowersNetwork, encoder: WordEncoder) -> dict[str, Any]:
    reranks = isinstance(network.preset, Reranker)
    embeddings = tf.TensorSpec([None, None, network.preset.widths[-1]], tf.float32)

    @tf.function(input_signature=[STRINGS])
    def embed(formula: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"embedding": network.embed_premises(encoder(formula))}

    @tf.function(input_signature=[STRINGS, embeddings])
    def compare(conjecture: tf.Tensor, premises: tf.Tensor) -> tf.Tensor:
        distinct, which = tf.unique(conjecture)
        embedded = network.embed_conjectures(encoder(distinct))
        return network.compare(tf.gather(embedded, which), premises)

    @tf.function(input_signature=[STRINGS, STRINGS])
    def score(conjecture: tf.Tensor, premise: tf.Tensor) -> dict[str, tf.Tensor]:
        pairs = compare(conjecture, embed(premise)["embedding"][:, None])
        return {"score": network.text_logits(pairs)[:, 0, 0]}

    @tf.function(input_signature=[STRINGS, embeddings])
    def rank_by_text(conjecture: tf.Tensor, premises: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"scores": network.text_logits(compare(conjecture, premises))[..., 0]}

    @tf.function(input_signature=[STRINGS, embeddings, *_GRAPH_SPECS.values()])
    def rerank(
        conjecture: tf.Tensor,
        premises: tf.Tensor,
        signals: tf.Tensor,
        feature_nodes: tf.Tensor,
        proof_nodes: tf.Tensor,
        feature_links: tf.Tensor,
        proof_links: tf.Tensor,
        sizes: tf.Tensor,
    ) -> dict[str, tf.Tensor]:
        arrays = (signals, feature_nodes, proof_nodes, feature_links, proof_links, sizes)
        graph = _zero_padded(dict(zip(_GRAPH_SPECS, arrays, strict=True)))
        return {"scores": network.rank(compare(conjecture, premises), graph)[..., 0]}

    def score_record(example: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        record = tf.io.parse_single_example(example, FEATURES)
        goal = record["conjecture"][None], embed(record["premise"].values)["embedding"][None]
        if reranks:
            scores = tf.cond(
                record["signals"] == "",
                lambda: rank_by_text(*goal)["scores"][0],
                lambda: rerank(*goal, **_graph(record))["scores"][0],
            )
        else:
            scores = rank_by_text(*goal)["scores"][0]
        needed = record["needed"].values
        found = tf.gather(needed, tf.argsort(-scores[: tf.size(needed)])[:RECALL_AT])
        return scores, tf.math.divide_no_nan(tf.reduce_sum(found), tf.reduce_sum(needed))

    @tf.function(input_signature=[STRINGS])
    def from_examples(examples: tf.Tensor) -> dict[str, tf.Tensor]:
        kinds = (tf.RaggedTensorSpec([None], tf.float32, ragged_rank=0), tf.float32)
        scores, recall = tf.map_fn(score_record, examples, fn_output_signature=kinds)
        first = scores.to_tensor(shape=[None, 1])[:, 0]
        outputs = {"scores": scores.to_tensor(), "score": first, "recall": recall}
        return outputs | {"probability": tf.sigmoid(first)}

    return {
        "serving_default": score,
        EMBED_PREMISE: embed,
        RANK: rerank if reranks else rank_by_text,
        "examples": from_examples,
    }


def _graph(record: Mapping[str, tf.Tensor]) -> dict[str, tf.Tensor]:
    """A record's bytes as one row of `rank`'s inputs."""
    lines = {
        name: tf.reshape(tf.io.decode_raw(record[name], tf.as_dtype(np.dtype(kind))), [-1, width])
        for name, (kind, width) in GRAPH.items()
    }
    graph = {name: tf.cast(values, tf.float32) for name, values in lines.items()}
    for kind in NODES:
        links = tf.cast(lines[f"{kind}_links"], tf.int32)
        shape = [tf.shape(graph["signals"])[0], tf.shape(graph[f"{kind}_nodes"])[0]]
        graph[f"{kind}_links"] = tf.cast(tf.scatter_nd(links[:, :2], links[:, 2], shape), tf.uint8)
    lists = ("signals", *(f"{kind}_nodes" for kind in NODES))
    graph["sizes"] = tf.stack([tf.shape(graph[name])[0] for name in lists])
    return {name: values[None] for name, values in graph.items()}


def _zero_padded(graph: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
    """TF Serving pads a batch with each tensor's first element, and the network wants zeros."""
    premises = tf.sequence_mask(graph["sizes"][:, 0], tf.shape(graph["signals"])[1])[..., None]
    graph["signals"] *= tf.cast(premises, tf.float32)
    for place, kind in enumerate(NODES, 1):
        nodes = tf.sequence_mask(graph["sizes"][:, place], tf.shape(graph[f"{kind}_nodes"])[1])
        graph[f"{kind}_links"] *= tf.cast(premises & nodes[:, None], tf.uint8)
    return graph


def warm_up_requests(preset: Towers) -> dict[str, dict[str, Any]]:
    """Inputs for each signature that takes something other than records."""
    goal = {"conjecture": tf.constant(["p(a)"])}
    ranked = {"premises": tf.zeros([1, 1, preset.widths[-1]])}
    if isinstance(preset, Reranker):
        for name, spec in _GRAPH_SPECS.items():
            ranked[name] = tf.ones([size or 1 for size in spec.shape], spec.dtype)
    return {
        "serving_default": goal | {"premise": goal["conjecture"]},
        EMBED_PREMISE: {"formula": goal["conjecture"]},
        RANK: goal | ranked,
    }
