"""Proofs drawn as graphs: inputs on top, and each step below its parents."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from ntp_tf.logic.derivation import Source, source_of
from ntp_tf.logic.printer import format_body
from ntp_tf.logic.reader import CONJECTURE_ROLES
from ntp_tf.pages import render
from ntp_tf.prover.result import Result

WIDTH, HEIGHT, GAP_X, GAP_Y = 176, 40, 14, 30


@dataclass
class Node:
    name: str
    kind: str  # conjecture, file, introduced or inference
    rule: str
    formula: str
    score: float | None
    parents: list["Node"]
    x: float = 0
    y: float = 0


def proof_page(results: Sequence[Result]) -> str:
    graphs = [(result, _laid_out(result)) for result in results]
    return render("proof.html", graphs=graphs, width=WIDTH, height=HEIGHT)


def _laid_out(result: Result) -> list[Node]:
    nodes: dict[str, Node] = {}
    for step in result.steps:
        source = source_of(step) or Source("file", step.name)
        kind = "conjecture" if step.role in CONJECTURE_ROLES else source.kind
        rule = "input" if source.kind == "file" else source.detail
        parents = [nodes[parent] for parent in source.parents]
        formula, score = format_body(step), result.scores.get(step.name)
        nodes[step.name] = Node(step.name, kind, rule, formula, score, parents)
    layers = _layers(nodes)
    widest = max(map(len, layers), default=0)
    for depth, layer in enumerate(layers):
        # In the order of their parents, which keeps crossings few.
        layer.sort(key=lambda node: fmean([parent.x for parent in node.parents] or [math.inf]))
        for place, node in enumerate(layer):
            node.x = (place + (widest - len(layer)) / 2) * (WIDTH + GAP_X)
            node.y = depth * (HEIGHT + GAP_Y)
    return list(nodes.values())


def _layers(nodes: Mapping[str, Node]) -> list[list[Node]]:
    """Each step as late as its uses allow, which keeps the edges short."""
    above_end: defaultdict[str, int] = defaultdict(int)
    layers = defaultdict(list)
    for node in reversed(list(nodes.values())):
        layers[above_end[node.name]].append(node)
        for parent in node.parents:
            above_end[parent.name] = max(above_end[parent.name], above_end[node.name] + 1)
    return [layers[height] for height in sorted(layers, reverse=True)]
