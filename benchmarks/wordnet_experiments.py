"""Yuan's experiments 1 to 4 on words and on senses, and the pointer model, for docs/papers.md.

    python benchmarks/wordnet_experiments.py prepare work/wordnet
    KERAS_BACKEND=jax python benchmarks/wordnet_experiments.py train work/wordnet --jobs 14
    python benchmarks/wordnet_experiments.py report work/wordnet

`train` needs only Keras and WORK/arrays, and resumes. Decoding is greedy over the whole list.
"""

import functools
import multiprocessing
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

import click
import keras
import numpy as np
from numpy.typing import NDArray

from ntp_tf.corpora.splits import SPLITS
from ntp_tf.tasks.configs import load
from ntp_tf.tasks.wordnet.accuracy import Accuracy, accuracy
from ntp_tf.tasks.wordnet.goals import Setting, Theorems
from ntp_tf.tasks.wordnet.networks.pointer import END, LONGEST
from ntp_tf.tasks.wordnet.networks.presets import PRESETS
from ntp_tf.training.config import Config
from ntp_tf.training.fit import build, fit
from ntp_tf.training.preset import Arrays
from ntp_tf.training.stored import read_arrays, write_arrays
from ntp_tf.wordnet.axioms import Axiom, Fact, Proof

PIPELINES = Path(__file__).parents[1] / "pipelines"
OWN_ROWS = 20_000  # for the words that training never saw: enough to tell them apart


class Run(NamedTuple):
    setting: str
    constants: str
    preset: str
    changes: tuple[str, ...] = ()  # to the config

    @property
    def data(self) -> str:
        return f"{self.setting}-{self.constants}"

    @property
    def name(self) -> str:
        return "-".join((self.data, self.preset, *self.changes)).replace("=", "_")

    def config(self, *assignments: str) -> Config:
        file = "wordnet.toml" if self.preset == "pointer" else "wordnet_paper.toml"
        assigned = [f"network.preset={self.preset}", *self.changes, *assignments]
        return load(PIPELINES / file, assigned, with_task=False)


EXPERIMENTS = [
    ("paper", "static"),
    ("paper", "dynamic"),
    ("paper", "control"),
    ("unseen", "dynamic"),
]
RUNS = [
    *(
        Run(setting, constants, preset)
        for constants in ("words", "senses")
        for setting, preset in EXPERIMENTS
    ),
    Run("unseen", "words", "dynamic", (f"network.unknown={OWN_ROWS}",)),
    *(Run(setting, "senses", "pointer") for setting in ("paper", "unseen", "nouns")),
]

work_argument = click.argument("work", type=click.Path(file_okay=False, path_type=Path))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@work_argument
def prepare(work: Path) -> None:
    """Run the Beam jobs and encode their records as the pipeline does."""
    from ntp_tf.tasks.wordnet.examples import write_examples
    from ntp_tf.tasks.wordnet.records import read_batches

    for run in RUNS:
        records, preset = work / "records" / run.data, run.config().preset(PRESETS)
        if not records.exists():
            write_examples(Setting.named(run.setting, constants=run.constants), str(records))
        listed = (records / "axioms" / "train.txt").read_text().splitlines()
        vocabularies = preset.vocabularies(listed)
        for split in SPLITS:
            if not (path := _arrays_file(work, run, split)).exists():
                batches = read_batches(f"{records}/{split}/*")
                arrays = preset.encoder(vocabularies).arrays(batches)
                write_arrays(path, arrays, vocabularies if split == "train" else {})


@main.command()
@work_argument
@click.option("--jobs", default=1, help="Processes.")
@click.option("--seeds", default=3)
@click.option("--only", multiple=True, help="Just the runs whose name holds this.")
@click.option("--set", "assignments", multiple=True, help="TABLE.KEY=VALUE, for tuning on valid.")
def train(
    work: Path, jobs: int, seeds: int, only: tuple[str, ...], assignments: tuple[str, ...]
) -> None:
    """Train every run and store its answers. With --set, only print how well each one fits."""
    runs = [run for run in RUNS if not only or any(part in run.name for part in only)]
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        pending = [
            pool.submit(_train, work, run, seed, assignments)
            for seed in range(seeds)
            for run in runs
            if assignments or not _answers_file(work, run, seed).exists()
        ]
        for each in pending:
            click.echo(each.result())


@main.command()
@work_argument
def report(work: Path) -> None:
    """Check the stored answers; print percentages as mean ± standard deviation over seeds."""
    from ntp_tf.tasks.wordnet.records import read_theorems

    @functools.cache
    def theorems_of(data: str, split: str) -> Theorems:
        return read_theorems(f"{work}/records/{data}/{split}/*")

    click.echo(
        "| run | goals | count | seeds | whole proof | per axiom | valid |\n" + "|---" * 7 + "|"
    )
    for run in RUNS:
        scores: dict[tuple[str, int], list[Accuracy]] = defaultdict(list)
        training = theorems_of(run.data, "train")
        for path in sorted(_answers_file(work, run, 0).parent.glob("*.npz")):
            for split, positions in read_arrays(path)[0].items():
                theorems = theorems_of(run.data, split)
                rows = (tuple(theorems.axioms.axioms[i] for i in r if i != END) for r in positions)
                answers = dict(zip(theorems.proofs, rows, strict=True))
                for label, group in _groups(run, split, answers, theorems, training):
                    scores[label, len(group)].append(accuracy(group, theorems))
        for (label, count), seeds in scores.items():
            _row(run.name, label, count, seeds)


def _arrays_file(work: Path, run: Run, split: str) -> Path:
    encoding = "identities" if run.preset == "pointer" else "names"
    encoding += "-own-rows" if any("unknown" in change for change in run.changes) else ""
    return work / "arrays" / f"{run.data}-{encoding}" / f"{split}.npz"


def _answers_file(work: Path, run: Run, seed: int) -> Path:
    return work / "answers" / run.name / f"{seed}.npz"


def _train(work: Path, run: Run, seed: int, assignments: tuple[str, ...]) -> str:
    start = time.monotonic()
    config = run.config(f"train.seed={seed}", *assignments)
    stored = {split: read_arrays(_arrays_file(work, run, split)) for split in SPLITS}
    arrays: dict[str, Arrays] = {split: held[0] for split, held in stored.items()}
    preset = config.preset(PRESETS)
    network = build(preset, stored["train"][1], seed=seed)
    fit(preset, config.train, network, [arrays["train"]], [arrays["valid"]])
    splits = [*(() if run.preset == "pointer" else ["train"]), "valid"]
    decode = _decoder(network, run)
    answers = {split: decode(arrays[split]) for split in splits}
    if not assignments:
        write_arrays(_answers_file(work, run, seed), answers | {"test": decode(arrays["test"])}, {})
    recorded = {split: arrays[split]["proof"] for split in splits}
    shares = ", ".join(
        f"{split} {(answers[split][:, : proofs.shape[1]] == proofs).all(axis=1).mean():.1%}"
        for split, proofs in recorded.items()
    )
    seconds = time.monotonic() - start
    return f"{run.name} {' '.join(assignments)} seed {seed}: {shares} in {seconds:.0f} s"


def _decoder(network: keras.Model, run: Run) -> Callable[[Arrays], NDArray[Any]]:
    class Greedy(keras.Model):  # so that Keras compiles decoding on any backend
        def __init__(self) -> None:
            super().__init__()
            self.network, self.built = network, True

        def call(self, inputs: dict[str, Any]) -> Any:
            if run.preset != "pointer":
                return keras.ops.argmax(self.network(inputs), axis=-1)
            lists = keras.ops.repeat(inputs["list"], inputs["goal"].shape[0], axis=0)
            return self.network.decode(inputs["goal"], lists, LONGEST)

    greedy = Greedy()

    def decode(arrays: Arrays) -> NDArray[Any]:
        count, tokens = arrays["goal"].shape
        size = 8 if run.setting == "nouns" else 80
        batches = np.resize(arrays["goal"], (-(-count // size), size, tokens))
        answers = [
            greedy.predict_on_batch({"goal": b, "list": arrays["list"][None]}) for b in batches
        ]
        return np.concatenate(answers)[:count]

    return decode


def _groups(
    run: Run, split: str, answers: dict[Fact, Proof], theorems: Theorems, train: Theorems
) -> Iterator[tuple[str, dict[Fact, Proof]]]:
    """All the answers. On test also apart, by whether training met all that the proof uses."""
    yield split, answers
    if split != "test" or run.preset == "pointer":
        return
    if run.setting == "paper":
        label, taught = "taught axioms", {a for proof in train.proofs.values() for a in proof}
        known = {goal for goal in answers if set(theorems.proofs[goal]) <= taught}
    else:
        label, met = "known words", _constants(train.axioms.facts)
        known = {goal for goal in answers if _constants(theorems.proofs[goal]) <= met}
    yield f"test, {label}", {g: proof for g, proof in answers.items() if g in known}
    yield "test, others", {g: proof for g, proof in answers.items() if g not in known}


def _constants(axioms: Iterable[Axiom]) -> set[str]:
    return {word for a in axioms if isinstance(a, Fact) for word in (a.left, a.right)}


def _row(name: str, label: str, count: int, seeds: list[Accuracy]) -> None:
    cells = [
        f"{100 * fmean(values):.1f}" + (f" ± {100 * stdev(values):.1f}" if seeds[1:] else "")
        for values in zip(*seeds, strict=True)
    ]
    click.echo(f"| {name} | {label} | {count} | {len(seeds)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
