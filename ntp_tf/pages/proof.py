"""Proofs drawn as graphs: inputs on top, and each step below its parents."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from ntp_tf.logic.derivation import Source, source_of
from ntp_tf.logic.printer import format_formula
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
        parents = [nodes[parent] for parent in source.parents]
        formula, score = format_formula(step.formula), result.scores.get(step.name)
        nodes[step.name] = Node(step.name, kind, source.detail, formula, score, parents)
    for depth, layer in enumerate(_layers(nodes)):
        # Under the middle of its parents, or as near to there as the row allows.
        for node in layer:
            node.x = fmean(parent.x for parent in node.parents) if node.parents else 0
        free = 0.0
        for node in sorted(layer, key=lambda node: (not node.parents, node.x)):
            node.x, node.y = max(node.x, free), depth * (HEIGHT + GAP_Y)
            free = node.x + WIDTH + GAP_X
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
