"""The symbolic side: graph search, which is exact on this task, and retrieval."""

from collections import deque
from collections.abc import Iterator

from ntp_tf.wordnet.axioms import CORE, About, AxiomList, Fact, Proof


def ancestors(about: About, predicate: str, subject: str) -> dict[str, Fact | None]:
    """Whatever `subject` inherits `predicate` from, nearest first, with the fact that led there."""
    link = CORE[predicate].link
    reached: dict[str, Fact | None] = {subject: None}
    queue = deque([subject])
    while queue:
        for fact in about(queue.popleft()):
            if fact.predicate == link and fact.inherited not in reached:
                reached[fact.inherited] = fact
                queue.append(fact.inherited)
    return reached


def consequences(about: About, predicate: str, subject: str) -> Iterator[tuple[Fact, Proof]]:
    """Every provable `predicate` of `subject`, each with a shortest proof, shortest first."""
    reached = ancestors(about, predicate, subject)
    seen = set()
    for ancestor in reached:
        for fact in about(ancestor):
            if fact.predicate != predicate or fact.inherited in seen:
                continue
            seen.add(fact.inherited)
            chain = [fact]
            while below := reached[chain[-1].subject]:
                chain.append(below)
            if predicate == "hypo":  # a proof runs from the goal's left argument to its right
                chain.reverse()
            proof: Proof = (CORE[predicate], *chain) if len(chain) > 1 else (fact,)
            yield Fact.about(predicate, subject, fact.inherited), proof


def graph_search(goal: Fact, about: About) -> Proof | None:
    """A shortest proof, by breadth-first search: the baseline for every model."""
    found = consequences(about, goal.predicate, goal.subject)
    return next((proof for consequence, proof in found if consequence == goal), None)


def retrieve(about: About, predicate: str, subject: str) -> AxiomList:
    """Every fact about `subject` and its ancestors. No proof about `subject` needs any other."""
    return AxiomList(
        fact for ancestor in ancestors(about, predicate, subject) for fact in about(ancestor)
    )
