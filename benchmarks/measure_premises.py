"""Measure premise selectors and libraries, without running a prover.

\b
python benchmarks/measure_premises.py recall CORPUS LIBRARY [--variant chainy] [--no-proofs]
python benchmarks/measure_premises.py costs CORPUS

A selector is knn, signals, model (the shipped one), a models folder, or several joined by +.
"""

import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import click
import numpy as np
from tqdm import tqdm

from ntp_tf.corpora.corpus import open_ordered
from ntp_tf.corpora.splits import Split
from ntp_tf.inference.premise_selectors import open_selector
from ntp_tf.library.index import Array
from ntp_tf.library.retrieval.examples import ExampleBuilder, proved_examples
from ntp_tf.library.retrieval.ranker import Ranker
from ntp_tf.library.store import open_library

CUTS = np.array([16, 32, 64, 128, 256])
selectors_option = click.option(
    "--selector", "names", multiple=True, default=["knn", "signals", "model"], show_default=True
)
split_option = click.option("--split", type=click.Choice(["valid", "test"]), default="valid")
sample_option = click.option("--sample", type=int, help="Default: the whole split.")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("corpus_path", metavar="CORPUS", type=Path)
@click.argument("folder", metavar="LIBRARY", type=Path)
@click.option("--variant", help="Rank the axioms of these problems, not the library's facts.")
@click.option("--no-proofs", is_flag=True, help="Hide the library's proofs, as if it had none.")
@selectors_option
@split_option
@sample_option
def recall(corpus_path: Path, folder: Path, names: list[str], split: Split, **options: Any) -> None:
    """The share of a machine proof's premises, and of whole proofs, among the best k.

    As in `ntp bench`, only earlier proofs vote.
    """
    corpus, builder = open_ordered(corpus_path), ExampleBuilder(open_library(folder))
    if corpus is None:
        raise click.BadParameter(f"{corpus_path} is not a Mizar or HOL4 corpus")
    selectors = {name: open_selector(name) for name in names}
    places: dict[str, list[Array]] = {name: [] for name in names}
    examples = proved_examples(builder.library, corpus, split, options["sample"])
    examples = [each for each in examples if each.machine_proved]
    for example in tqdm(examples, disable=None):
        problem = options["variant"] and corpus.problem(example.name, options["variant"])
        proofs: Literal["none", "earlier"] = "none" if options["no_proofs"] else "earlier"
        query, labels = builder.query(replace(example, problem=problem, proofs=proofs))
        needed = labels[query.usable] == 1
        for name, selector in selectors.items() if needed.any() else ():
            logits = selector.score(query).logits
            places[name].append((logits >= logits[needed, None]).sum(axis=1))  # ties count against
    click.echo(f"{len(places[names[0]])} goals; k = {' '.join(map(str, CUTS))}")
    for name, ranks in places.items():
        some = np.mean([(each[:, None] <= CUTS).mean(axis=0) for each in ranks], axis=0)
        whole = np.mean([each.max() <= CUTS for each in ranks], axis=0)
        click.echo(f"{name}\trecall {_shares(some)}\twhole proof {_shares(whole)}")


def _shares(values: Array) -> str:
    return " ".join(f"{value:.3f}" for value in values)


@main.command()
@click.argument("corpus_path", metavar="CORPUS", type=Path)
@click.option("--goals", default=100, help="The last facts of the library, ranked against all.")
@selectors_option
def costs(corpus_path: Path, goals: int, names: list[str]) -> None:
    """CPU time and memory to build a library, to open it, and to rank all its facts."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "library")
        build = ["library", "build", str(corpus_path), "--out", str(folder)]
        subprocess.run([sys.executable, "-m", "ntp_tf", *build], check=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        size = sum(path.stat().st_size for path in folder.rglob("*"))
        click.echo(
            f"build\t{used.ru_utime + used.ru_stime:.1f} s\t{used.ru_maxrss >> 10} MiB of memory\t"
            f"{size >> 20} MiB on disk"
        )
        for name in names:
            selector = open_selector(name)
            start = time.process_time()
            library = open_library(folder)
            ranker = Ranker(selector, library)
            times = [time.process_time() - start]
            for row in range(len(library.entries))[-goals:]:
                start = time.process_time()
                ranker.rank_library(library.statement(row).formula, library.entries[row].name)
                times.append(time.process_time() - start)
            median, slow = np.percentile(times[1:], [50, 95]) * 1000
            click.echo(f"{name}\topen {times[0]:.2f} s\trank {median:.0f} ms, 95% under {slow:.0f}")


if __name__ == "__main__":
    main()
