from dataclasses import replace

import pytest

from ntp_tf.corpora.splits import SPLITS, sample_of
from ntp_tf.library.library import Use
from ntp_tf.library.retrieval.blend import fitted_blends
from ntp_tf.library.retrieval.examples import ExampleBuilder, proved_examples, variations
from ntp_tf.logic.reader import parse
from tests.miniature import FORMULAS, PROOFS


@pytest.fixture
def example(library, corpus):
    return max(
        (each for each in proved_examples(library, corpus, "train") if each.machine_proved),
        key=lambda each: each.row,
    )


@pytest.mark.parametrize("split", SPLITS)
def test_each_split_has_its_own_theorems(library, corpus, split):
    assert [each.name for each in proved_examples(library, corpus, split)] == sample_of(
        PROOFS, split
    )


@pytest.mark.parametrize("variant", [None, "chainy", "bushy"])
def test_a_record_tells_nothing_of_its_own_proof_a_twins_or_a_held_out_one(
    library, corpus, example, variant
):
    twin = next(f"twin{n}" for n in range(9) if sample_of([f"twin{n}"], "train"))
    library = library.with_statements(parse(f"fof({twin}, axiom, {FORMULAS[example.name]})."))
    example = replace(example, problem=variant and corpus.problem(example.name, variant))
    secret = [example.row, *library.rows(twin), *library.rows(sample_of(PROOFS, "valid")[0])]
    other = next(row for row in library.proved if row not in secret)
    without = replace(library, uses=library.uses[library.uses[:, 0] != example.row])

    def record(theorems, premise):
        uses = [Use(theorem, *library.rows(premise)) for theorem in theorems]
        return ExampleBuilder(without.with_uses(uses)).record(example, 32)

    assert record(secret, "hub") == record(secret, "dt_nothing")
    assert record([other], "hub") != record([other], "dt_nothing")


def test_a_record_labels_the_needed_premises(library, example):
    record = ExampleBuilder(library).record(example, 16)
    labelled = zip(record["premise"], record["needed"], strict=True)
    needed = {library.entries[library.rows(name)[0]].formula for name in PROOFS[example.name]}
    assert {text for text, label in labelled if label == 1} == needed
    assert len(record["premise"]) == 16


def test_training_has_every_setting_that_a_user_can(library, corpus):
    builder, plain = ExampleBuilder(library), proved_examples(library, corpus, "train")
    examples = [
        each for one in plain for known in (corpus, None) for each in variations(one, known)
    ]
    assert {builder.record(each, 99)["setting"] for each in examples} == set(fitted_blends())
