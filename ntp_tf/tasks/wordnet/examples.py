"""The Beam job from WordNet to axiom lists and (goal, proof) records.

OUT/axioms/SPLIT.txt lists a split's axioms. A record's features, axioms being one a line:

goal       the statement to prove
proof      a shortest proof
positions  the same, as positions in the split's list
steps      its number of facts
axioms     a short excerpt of the list that holds the proof, to train the pointer model on
listed     numbered lines of the list; between them, a split's records hold all of it
"""

import functools
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import apache_beam as beam
import msgspec
from apache_beam.io.filesystems import FileSystems

from ntp_tf.corpora.splits import SPLITS
from ntp_tf.corpora.wordnet import find_wordnet, load_nouns
from ntp_tf.errors import InputError
from ntp_tf.jobs.records import Features, WriteRecords, encode_example
from ntp_tf.jobs.runner import advance, pipeline
from ntp_tf.jobs.sink import write_file
from ntp_tf.tasks.wordnet.excerpts import Excerpts
from ntp_tf.tasks.wordnet.goals import Setting, Theorems, draw
from ntp_tf.wordnet.axioms import as_lines


def write_examples(setting: Setting, out: str, beam_args: Sequence[str] = ()) -> None:
    sink = WriteRecords(out, "wordnet", msgspec.to_builtins(setting))
    location = find_wordnet()
    # An impossible setting should fail here, with a plain message and nothing written.
    counts = {split: len(drawn.proofs) for split, drawn in _drawn(location, setting).items()}
    if empty := [split for split, count in counts.items() if not count]:
        raise InputError(
            f"so few goals leave the {empty[0]} split empty; ask for more goals or facts"
        )
    with pipeline(beam_args, sum(counts.values()), " goals") as job:
        splits = job | beam.Create(SPLITS)
        _ = splits | beam.FlatMap(_write_split, location, setting, sink.folder) | sink


def _features(theorems: Theorems, rng: random.Random) -> Iterator[Features]:
    axioms, proofs = theorems
    excerpts = Excerpts(axioms)
    numbered = [f"{position} {axiom}" for axiom, position in axioms.position.items()]
    for number, (goal, proof) in enumerate(proofs.items()):
        yield {
            "goal": str(goal),
            "proof": as_lines(proof),
            "positions": [axioms.position[axiom] for axiom in proof],
            "steps": len(proof) - 1,
            "axioms": str(excerpts.around(proof, rng)),
            # Pipeline steps see nothing but records, and the paper's models need the whole list.
            "listed": "\n".join(numbered[number :: len(proofs)]),
        }


@functools.lru_cache(maxsize=1)
def _drawn(location: Path, setting: Setting) -> dict[str, Theorems]:
    """Every worker draws the same, which is quicker than sending it WordNet."""
    return draw(load_nouns(location), setting)


def _write_split(
    split: str, location: Path, setting: Setting, out: str
) -> Iterator[tuple[str, bytes]]:
    theorems = _drawn(location, setting)[split]
    write_file(FileSystems.join(out, "axioms", f"{split}.txt"), [f"{theorems.axioms}\n".encode()])
    for features in _features(theorems, random.Random(f"{setting.seed} {split}")):
        advance()
        yield split, encode_example(features)
