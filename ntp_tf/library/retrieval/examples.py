"""Theorems with known proofs, as examples to train a selector on and to measure it by.

An example asks for a theorem's premises as if it were still unproved, and its proof gives the
labels. Users come with less than a corpus has, so each theorem is also asked without the other
proofs, without its place in the order, or as a plain problem with axioms of its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ntp_tf.corpora.ordered import OrderedCorpus
from ntp_tf.corpora.problems import CorpusProblem
from ntp_tf.corpora.splits import Split, is_held_out, name_hash, sample_of, split_of
from ntp_tf.library.index import Array, best
from ntp_tf.library.library import MACHINE_PROOF, Library
from ntp_tf.library.retrieval.blend import retrieve, setting
from ntp_tf.library.retrieval.query import Axiom, AxiomCache, Query, library_query, problem_query
from ntp_tf.library.retrieval.shortlist import shortlist_graph
from ntp_tf.library.sources import corpus_uses
from ntp_tf.logic.problem import ProblemReader

ALSO_CITED = 0.4  # what is left of a human proof's premise once a machine has done without it


@dataclass(frozen=True)
class Example:
    """One of a library's theorems as a goal, and how much else is known beside it."""

    name: str
    row: int
    needed: Mapping[int, float]  # how surely each row of the library is
    problem: CorpusProblem | None = None  # rank its axioms and not the library's facts
    proofs: Literal["all", "earlier", "none"] = "all"  # which of the others' are known
    ordered: bool = True  # otherwise the goal's place is unknown, and any axioms are shuffled

    @property
    def machine_proved(self) -> bool:
        return MACHINE_PROOF in self.needed.values()


def proved_examples(
    library: Library,
    corpus: OrderedCorpus | None,
    split: Split,
    sample: int | None = None,
    besides: Sequence[str] = (),
) -> list[Example]:
    """A split's proved theorems, against the library. Held-out proofs come from `corpus`."""
    uses = library.uses
    if corpus and split != "train":
        held_out = corpus_uses(library, corpus, lambda name: split_of(name) == split)
        uses = library.with_uses(held_out).uses
    excluded = _held_out(library) if split == "train" else np.zeros(len(library.entries), bool)
    needed: dict[str, dict[int, dict[int, float]]] = {}
    for theorem, premise, strength in uses.tolist():
        if not excluded[row := int(theorem)]:
            namesakes = needed.setdefault(library.entries[row].name, {})
            namesakes.setdefault(row, {})[int(premise)] = strength
    chosen = {*sample_of(needed, split, sample), *besides}
    names = sample_of(needed.keys() & chosen, split)
    return [
        Example(name, row, premises) for name in names for row, premises in needed[name].items()
    ]


def variations(example: Example, corpus: OrderedCorpus | None) -> Iterator[Example]:
    """The forms to train on: users come with and without proofs, an order and a library."""
    first, second = np.random.default_rng(name_hash(example.name)).random(2)
    if corpus is None or "bushy" not in corpus.variants:
        yield replace(example, proofs="earlier" if first < 0.08 else "all", ordered=first < 0.85)
        if second < 0.35:
            yield replace(example, proofs="none", ordered=second < 0.2)
        return
    chainy, bushy = (corpus.problem(example.name, variant) for variant in ("chainy", "bushy"))
    yield replace(example, problem=chainy if first < 0.6 else None, ordered=first > 0.2)
    yield replace(example, problem=chainy, proofs="none")
    if second < 0.3:
        yield replace(example, problem=chainy, proofs="none", ordered=False)
    if example.machine_proved:
        # The human proof cites every axiom of a bushy problem, so it tells nothing there.
        needed = {row: s for row, s in example.needed.items() if s == MACHINE_PROOF}
        example = replace(example, needed=needed)
        yield replace(example, problem=bushy, proofs="none", ordered=first < 0.7)
        if second > 0.5:
            yield replace(example, problem=bushy, ordered=second < 0.9)


def _held_out(library: Library) -> Array:
    """The rows whose proofs no training goal may see, in any library."""
    names = [library.entries[row].name for row in library.proved]
    return library.off_limits(filter(is_held_out, names))


class ExampleBuilder:
    """Turns examples into queries, in which a goal sees neither its own proof nor a twin's."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._held_out = _held_out(library)
        self._reader = ProblemReader()
        self._axioms = AxiomCache(Axiom.of)

    def query(self, example: Example) -> tuple[Query, Array]:
        """The query, and how surely each row of its index is needed."""
        library, name = self.library, example.name
        itself = library.digests == library.digests[example.row]
        hidden = itself | self._held_out | (example.proofs == "none")
        if example.proofs == "earlier":
            hidden |= library.positions > library.positions[example.row]
        goal = library.statement(example.row).formula
        if example.problem is None:
            query, digests = library_query(library, goal, name, hidden), library.digests
            if library.position(name) is None:
                query = query.without_rows(itself)
            if not example.ordered:
                query = query.without_order()
        else:
            axioms = self._axioms.prepared(example.problem.read(self._reader).axioms)
            if not example.ordered:
                shuffled = np.random.default_rng(name_hash(name)).permutation(len(axioms))
                axioms = [axioms[place] for place in shuffled]
            known = None if example.proofs == "none" else library
            query = problem_query(goal, axioms, known, name if example.ordered else None, hidden)
            digests = np.array([axiom.digest for axiom in axioms], np.uint64)
        # By content: a restatement of a needed fact serves as well.
        labels = np.zeros(len(digests), np.float32)
        for premise, strength in sorted(example.needed.items(), key=lambda item: item[1]):
            weight = 1 if strength == MACHINE_PROOF or not example.machine_proved else ALSO_CITED
            labels[digests == library.digests[premise]] = strength * weight
        return query, labels

    def record(
        self, example: Example, shortlist: int, *, with_graph: bool = True
    ) -> dict[str, Any] | None:
        """A training record: the goal, and the facts that retrieval ranks best, needed or not.

        The unneeded ones are thus hard negatives. There is none if no needed fact is among them.
        """
        query, labels = self.query(example)
        if not labels[query.usable].any():
            return None
        retrieved = retrieve(query)
        chosen = best(retrieved.logits, shortlist)
        rows = retrieved.pool.rows[chosen]
        graph = shortlist_graph(query, retrieved, chosen) if with_graph else {}
        if not labels[rows].any():
            return None
        return {
            "problem": example.name,
            "setting": setting(query),
            "conjecture": self.library.entries[example.row].formula,
            "candidates": len(query.usable),
            "premise": query.texts(rows),
            "needed": labels[rows].tolist(),
            **{name: _packed(array) for name, array in graph.items()},
        }


def _packed(array: Array) -> bytes:
    """Numbers as float16. Links, which are sparse, as int16 triples of fact, node and bits."""
    if array.dtype != np.uint8:
        return array.astype("<f2").tobytes()
    facts, nodes = np.nonzero(array)
    return np.stack([facts, nodes, array[facts, nodes]], axis=1).astype("<i2").tobytes()
