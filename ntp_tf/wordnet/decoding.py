"""Asking a model for proofs, through its signatures alone."""

import heapq
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ntp_tf.wordnet.axioms import AxiomList, Fact, Proof, from_lines
from ntp_tf.wordnet.checker import derive, proves

BEAM_WIDTH = 8
BEAM_ROUNDS = 1000


class Model(Protocol):
    """A SavedModel, in this process or on a server."""

    @property
    def info(self) -> Any: ...

    def predict(self, signature: str, inputs: Mapping[str, Sequence[str]]) -> Mapping[str, Any]: ...


def greedy(model: Model, goals: Sequence[Fact], axioms: AxiomList) -> list[Proof]:
    """The model's own answers: unfiltered and unchecked."""
    inputs = {"goal": [str(goal) for goal in goals]}
    if model.info.preset in ("pointer", "dynamic"):
        inputs["axioms"] = [str(axioms)] * len(goals)
    return [from_lines(proof) for proof in model.predict("serving_default", inputs)["proof"]]


def beam_search(model: Model, goal: Fact, axioms: AxiomList) -> Proof | None:
    """Extend the likeliest partial proofs by the pointer model's proposals, until one checks.

    The checker drops a proposal that does not follow, strays from the goal's left argument or
    repeats a lemma. Partial proofs that fall out of the beam wait their turn.
    """
    listed = str(axioms)
    waiting: list[tuple[float, Proof]] = [(0.0, ())]
    derived = set()
    for _ in range(BEAM_ROUNDS):
        beam = [heapq.heappop(waiting) for _ in range(min(BEAM_WIDTH, len(waiting)))]
        if not beam:
            break
        request = {
            "goal": [str(goal)] * len(beam),
            "axioms": [listed] * len(beam),
            "previous": [str(start[-1]) if start else "" for _, start in beam],
        }
        answer = model.predict("propose", request)
        for row, (cost, start) in enumerate(beam):
            for text, score in zip(
                answer["axioms"][row], answer["log_probabilities"][row], strict=True
            ):
                proof = (*start, *from_lines(text))
                if proves(proof, goal, axioms):
                    return proof
                if (lemma := _progress(proof, goal)) and lemma not in derived:
                    derived.add(lemma)
                    heapq.heappush(waiting, (cost - float(score), proof))
    return None


def _progress(proof: Proof, goal: Fact) -> str | None:
    """Where a partial proof has got to, if it could still end in `goal`."""
    lemmas = derive(proof)
    if lemmas is None or proof[0].predicate != goal.predicate:
        return None
    if isinstance(first := proof[:2][-1], Fact) and first.left != goal.left:
        return None
    return str(lemmas[-1] if lemmas else proof[0])
