"""Train and measure a classifier of nndata's balanced pairs, on top of a premise selector.

\b
python benchmarks/classify_pairs.py MIZAR40 LIBRARY [--split test]

nndata's unneeded premises are those that a k-NN over earlier proofs ranked highest, so a good
ranker is not yet a good classifier of its pairs. This one also learns how they were drawn. It
is not told a theorem's other pairs, and is of no use for proving.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from tqdm import tqdm

from ntp_tf.corpora.mizar40 import Mizar40
from ntp_tf.corpora.splits import Split
from ntp_tf.inference.premise_selectors import open_selector
from ntp_tf.library.index import Array
from ntp_tf.library.lessons import Lesson, Teacher, plain_lessons
from ntp_tf.library.retrieval import retrieve, sigmoid
from ntp_tf.library.selectors import NearestNeighbours, Selector
from ntp_tf.library.signals import first_pass
from ntp_tf.library.store import open_library

NEIGHBOURS = [NearestNeighbours(16, 4, 1), NearestNeighbours(), NearestNeighbours(1024, 2, 1)]


def pairs(corpus: Mizar40, teacher: Teacher, selector: Selector, lesson: Lesson) -> Array:
    """A line for each of a theorem's pairs: its label, the selector's logit, and other evidence."""
    library, needed = teacher.library, corpus.proofs[lesson.name]
    query, earlier = (teacher.pose(replace(lesson, proofs=p))[0] for p in ("all", "earlier"))
    facts = [library.rows(fact)[0] for fact in (*needed, *corpus.unneeded[lesson.name])]
    places = np.searchsorted(query.usable, library.first_copy[facts])
    logits, retrieved = selector.score(query).logits, retrieve(earlier)
    lines = [np.arange(len(facts)) < len(needed)]
    for scores in (logits, *(knn.score(earlier).logits for knn in NEIGHBOURS)):
        lines += [scores[places], np.log((scores >= scores[places, None]).sum(axis=1))]
    lines.append(np.full(len(facts), np.log(sigmoid(logits).sum() + 1e-3)))  # the proof's size
    first = first_pass(replace(earlier, usable=query.usable[places]))
    pooled = retrieved.signals @ (retrieved.places[:, None] == places).astype(np.float32)
    return np.vstack([*lines, first, pooled[len(first) :]]).T.astype(np.float32)


@click.command(help=__doc__)
@click.argument("corpus_path", metavar="MIZAR40", type=Path)
@click.argument("folder", metavar="LIBRARY", type=Path)
@click.option("--selector", "name", default="model", show_default=True)
@click.option("--goals", default=6000, show_default=True, help="Training theorems.")
@click.option("--split", type=click.Choice(["valid", "test"]), default="valid")
@click.option("--sample", type=int, help="Default: the whole split.")
def main(
    corpus_path: Path, folder: Path, name: str, goals: int, split: Split, sample: int | None
) -> None:
    corpus, teacher = Mizar40(corpus_path), Teacher(open_library(folder))
    selector = open_selector(name)

    def table(part: Split, size: int | None) -> Array:
        lessons = tqdm(plain_lessons(teacher.library, corpus, part, size), part, disable=None)
        return np.concatenate([pairs(corpus, teacher, selector, each) for each in lessons])

    train, held_out = table("train", goals), table(split, sample)
    click.echo(f"{len(held_out)} {split} pairs, {held_out[:, 0].mean():.1%} needed")
    for title, end in (("the selector's logit alone", 2), ("with the other evidence", None)):
        trees = HistGradientBoostingClassifier(
            max_iter=400, learning_rate=0.05, min_samples_leaf=40, early_stopping=False
        ).fit(train[:, 1:end], train[:, 0])
        click.echo(f"{title}\t{trees.score(held_out[:, 1:end], held_out[:, 0]):.2%} right")


if __name__ == "__main__":
    main()
