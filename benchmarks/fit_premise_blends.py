"""Fit the linear blends of retrieval signals on training goals, and rewrite blends.json.

python benchmarks/fit_premise_blends.py --source CORPUS LIBRARY [--source CORPUS LIBRARY]

The second pass depends on the first blend, so run it twice after changing the signals. Rerankers
see the blend's scores: train them again afterwards.
"""

from collections import defaultdict
from pathlib import Path

import click
import msgspec
import numpy as np
from tqdm import tqdm

from ntp_tf.corpora.corpus import open_ordered
from ntp_tf.library.index import Array
from ntp_tf.library.retrieval.blend import (
    BLENDS,
    BLENDS_FORMAT,
    Blend,
    Blends,
    fitted_blends,
    retrieve,
    setting,
    sigmoid,
)
from ntp_tf.library.retrieval.examples import ExampleBuilder, proved_examples, variations
from ntp_tf.library.retrieval.signals import Signals, first_pass
from ntp_tf.library.store import open_library

type Sample = tuple[Signals, Array, Array]  # signals, labels and weights
RIDGE = 0.3


def sample(signals: Signals, labels: Array, logits: Array, rng: np.random.Generator) -> Sample:
    """The needed facts, and the others in proportion to how needed they look."""
    belief = sigmoid(logits) + 1e-9
    chance = np.where(labels > 0, 1, np.minimum(1, 150 * belief / belief.sum() + 80 / len(labels)))
    kept = rng.random(len(labels)) < chance
    return {name: values[kept] for name, values in signals.items()}, labels[kept], 1 / chance[kept]


def logistic_regression(samples: list[Sample]) -> dict[str, float]:
    """By Newton's method."""
    signals, labels, importance = zip(*samples, strict=True)
    names = list(signals[0])
    x = np.stack(
        [np.concatenate([each[name] for each in signals]) for name in names], 1, dtype=float
    )
    y, weights = np.concatenate(labels), np.concatenate(importance)
    fitted = np.zeros(x.shape[1])
    for _ in range(18):
        p = sigmoid(x @ fitted)
        curvature = (x.T * (weights * p * (1 - p))) @ x + RIDGE * np.eye(len(fitted))
        fitted += np.linalg.solve(curvature, x.T @ (weights * (y - p)) - RIDGE * fitted)
    return {name: round(w, 3) for name, w in zip(names, fitted.tolist(), strict=True)}


@click.command(help=__doc__)
@click.option("--source", "sources", type=(Path, Path), multiple=True, required=True)
@click.option("--goals", default=500, help="For each source and each combination of signals.")
def main(sources: list[tuple[Path, Path]], goals: int) -> None:
    rng = np.random.default_rng(0)
    first: dict[str, list[Sample]] = defaultdict(list)
    second: dict[str, list[Sample]] = defaultdict(list)
    for corpus_path, library_path in sources:
        corpus, builder = open_ordered(corpus_path), ExampleBuilder(open_library(library_path))
        counts: dict[tuple[bool, bool, bool], int] = defaultdict(int)
        for plain in tqdm(proved_examples(builder.library, corpus, "train"), disable=None):
            for example in variations(plain, corpus):
                kind = (example.problem is None, example.proofs == "none", example.ordered)
                counts[kind] += 1
                if counts[kind] <= goals:
                    query, labels = builder.query(example)
                    found, needed = retrieve(query), labels[query.usable]
                    name = setting(query)
                    first[name].append(sample(first_pass(query), needed, found.first_logits, rng))
                    needed = needed[found.places]
                    second[name].append(sample(found.signals, needed, found.logits, rng))
    blends = dict(fitted_blends())
    for name in first:
        blends[name] = Blend(logistic_regression(first[name]), logistic_regression(second[name]))
        click.echo(f"{name}: {len(first[name])} goals")
    encoded = msgspec.json.encode(Blends(BLENDS_FORMAT, blends))
    BLENDS.write_bytes(msgspec.json.format(encoded) + b"\n")


if __name__ == "__main__":
    main()
