"""From a statement in plain words to a checked proof: senses, retrieval, the model, the checker."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ntp_tf.logic.szs import Status
from ntp_tf.wordnet.axioms import AxiomList, Fact, Proof
from ntp_tf.wordnet.checker import proves
from ntp_tf.wordnet.decoding import Model, beam_search, greedy
from ntp_tf.wordnet.search import retrieve
from ntp_tf.wordnet.theory import Theory


class Reading(NamedTuple):
    """A statement with a sense chosen for each word, and the axioms retrieved for it."""

    goal: Fact
    axioms: AxiomList

    @property
    def connected(self) -> bool:
        """Whether retrieval reached the goal's other constant. If not, no proof exists."""
        wanted = (self.goal.predicate, self.goal.inherited)
        return any((fact.predicate, fact.inherited) == wanted for fact in self.axioms.facts)


@dataclass(frozen=True)
class Answer:
    reading: Reading
    proof: Proof = ()
    scored: int = 0  # axioms that the network was given

    @property
    def status(self) -> Status:
        return Status.THEOREM if self.proof else Status.GAVE_UP


def read(statement: Fact, theory: Theory) -> Reading:
    """The commonest senses that are connected, or else the commonest."""
    others = theory.senses(statement.inherited)
    readings = []
    for rank, subject in enumerate(theory.senses(statement.subject)):
        axioms = retrieve(theory.about, statement.predicate, subject)
        for other_rank, other in enumerate(others):
            reading = Reading(Fact.about(statement.predicate, subject, other), axioms)
            readings.append(((not reading.connected, rank + other_rank), reading))
    return min(readings, key=lambda ranked: ranked[0])[1]


def prove(statement: Fact, theory: Theory, open_model: Callable[[], Model]) -> Answer:
    """`open_model` takes seconds, so it is called only when there is a proof to construct."""
    goal, axioms = reading = read(statement, theory)
    if goal in axioms:
        return Answer(reading, (goal,))
    if not reading.connected:
        return Answer(reading)
    model = open_model()
    [proof] = greedy(model, [goal], axioms)
    if not proves(proof, goal, axioms):
        proof = (model.info.preset == "pointer" and beam_search(model, goal, axioms)) or ()
    return Answer(reading, proof, scored=len(axioms))
