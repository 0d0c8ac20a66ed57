"""Train a premise selector on a machine that has JAX and no TensorFlow.

The pipeline's records of all training goals take gigabytes, so this makes them where they are
used. It runs the pipeline's own lessons, batches, training loop and export.

\b
python benchmarks/train_premises.py words CONFIG LIBRARY... --out WORDS       (TensorFlow)
python benchmarks/train_premises.py lessons --source CORPUS LIBRARY --out DIR
python benchmarks/train_premises.py fit CONFIG WORDS DIR --out WEIGHTS        (any backend)
python benchmarks/train_premises.py export CONFIG WEIGHTS --out MODELS/premises/1

Give the libraries in the same order each time.
"""

import logging
import multiprocessing
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
from tqdm import tqdm

from ntp_tf.corpora.corpus import open_mizar
from ntp_tf.corpora.mizar import MizarCorpus
from ntp_tf.corpora.mizar40 import Mizar40
from ntp_tf.library.definitions import definitions
from ntp_tf.library.lessons import Lesson, Teacher, plain_lessons, variations
from ntp_tf.library.library import Library
from ntp_tf.library.store import open_library
from ntp_tf.models.premise_batches import ABSENT, collect
from ntp_tf.models.premise_definitions import embed_definitions
from ntp_tf.models.premise_towers import WORDS
from ntp_tf.training import config as configs
from ntp_tf.training import fit as fitting
from ntp_tf.training.stored import Weights, read_arrays, write_arrays

CHUNK = 50  # lessons to a task
changes_option = click.option("--set", "changes", multiple=True, help="TABLE.KEY=VALUE")
out_option = click.option("--out", type=Path, required=True)

# What forked workers share.
_teachers: list[Teacher] = []
_numbers: dict[str, int] = {}
_corpora: list[MizarCorpus | None] = []


def numbered(libraries: Sequence[Library]) -> dict[str, int]:
    texts = dict.fromkeys(entry.formula for library in libraries for entry in library.entries)
    return {text: number for number, text in enumerate(texts, 1)}


@click.group(help=__doc__)
def main() -> None:
    logging.basicConfig(format="%(relativeCreated)7d ms  %(message)s")
    fitting.log.setLevel(logging.INFO)


@main.command()
@click.argument("config", type=Path)
@click.argument("folders", metavar="LIBRARY...", type=Path, nargs=-1, required=True)
@out_option
def words(config: Path, folders: Sequence[Path], out: Path) -> None:
    """Tokenise the libraries' formulas, and note which defines each word."""
    from ntp_tf.features.premise_words import WordEncoder, word_counts

    preset = configs.load(config, with_task=False).preset
    libraries = [open_library(folder) for folder in folders]
    numbers = numbered(libraries)
    counts: Counter[str] = word_counts(list(numbers), preset.unit)
    vocabulary = preset.vocabulary(word for word, _ in counts.most_common())
    defined_by = dict.fromkeys(vocabulary, 0)
    for library in libraries:
        rows = definitions(library, (word for word in vocabulary if word[0].islower()))
        defined_by |= {word: numbers[library.entries[row].formula] for word, row in rows.items()}
    table = WordEncoder(vocabulary, preset).padded(list(numbers))
    arrays = {"words": table, "defined_by": np.array(list(defined_by.values()))}
    write_arrays(out, arrays, {WORDS: vocabulary})


@main.command()
@click.option("--source", "sources", type=(Path, Path), multiple=True, required=True)
@click.option("--goals", type=int, help="Training goals from each source. Default: all.")
@click.option("--valid-goals", default=1500)
@click.option("--shortlist", default=768)
@click.option("--jobs", type=int)
@out_option
def lessons(sources: Sequence[tuple[Path, Path]], out: Path, **options: Any) -> None:
    """Pose every lesson, and write the arrays as OUT/SPLIT/NAME.npy."""
    _corpora.extend(open_mizar(corpus) for corpus, _ in sources)
    _teachers.extend(Teacher(open_library(library)) for _, library in sources)
    _numbers.update(numbered([teacher.library for teacher in _teachers]))
    for split, sample in (("valid", options["valid_goals"]), ("train", options["goals"])):
        tasks = []
        for source, (corpus, teacher) in enumerate(zip(_corpora, _teachers, strict=True)):
            plain = plain_lessons(teacher.library, corpus, split, sample)  # type: ignore[arg-type]
            posed = [lesson for each in plain for lesson in variations(each, corpus)]
            starts = range(0, len(posed), CHUNK)
            tasks += [(source, posed[at : at + CHUNK], options["shortlist"]) for at in starts]
        with multiprocessing.get_context("fork").Pool(options["jobs"]) as pool:
            chunks = list(tqdm(pool.imap(_collect, tasks), split, len(tasks), disable=None))
        (out / split).mkdir(parents=True, exist_ok=True)
        for name in chunks[0]:
            parts = [chunk[name] for chunk in chunks]
            if name.endswith("_ends"):
                parts = [np.cumsum(np.concatenate([np.diff(part, prepend=0) for part in parts]))]
            np.save(out / split / f"{name}.npy", np.concatenate(parts))
        click.echo(f"{split}: {sum(len(chunk['conjecture']) for chunk in chunks)} lessons")


def _collect(task: tuple[int, list[Lesson], int]) -> dict[str, Any]:
    source, posed, shortlist = task
    records = [r for lesson in posed if (r := _teachers[source].record(lesson, shortlist))]
    known = len(_numbers)
    arrays = collect(records, _numbers)
    if len(_numbers) > known:
        raise click.ClickException("a problem has an axiom that its library lacks")
    groups = [f"source {source}, {record['setting']}" for record in records]
    paired = [label for record in records for label in _pair_labels(source, record)]
    return arrays | {"group": np.array(groups), "paired": np.array(paired, np.float16)}


def _pair_labels(source: int, record: dict[str, Any]) -> list[float]:
    """The shortlist's labels with all but nndata's `+` and `-` facts left out of the loss."""
    corpus, library = _corpora[source], _teachers[source].library
    if not isinstance(corpus, Mizar40):
        return [ABSENT] * len(record["needed"])
    rows = (
        library.first_copy[library.rows(name)[0]] for name in corpus.unneeded[record["problem"]]
    )
    unneeded = {library.entries[row].formula for row in rows}
    pairs = zip(record["premise"], record["needed"], strict=True)
    return [needed if needed or text in unneeded else ABSENT for text, needed in pairs]


@main.command()
@click.argument("config", type=Path)
@click.argument("words_file", metavar="WORDS", type=Path)
@click.argument("folder", type=Path)
@click.option(
    "--stage-1", type=(Path, Path, Path), help="For stage 2: stage 1's CONFIG, WORDS and WEIGHTS."
)
@click.option("--pairs", is_flag=True, help="Learn nndata's balanced pairs instead of ranking.")
@changes_option
@out_option
def fit(
    config: Path,
    words_file: Path,
    folder: Path,
    stage_1: tuple[Path, Path, Path] | None,
    pairs: bool,
    changes: Sequence[str],
    out: Path,
) -> None:
    """Train. With --stage-1 and train.steps=0, this writes stage 2's `train.weights`."""
    settings = configs.load(config, changes, with_task=False)
    table, vocabularies = read_arrays(words_file)
    start = None if stage_1 or not settings.train.weights else _read_weights(settings.train.weights)
    network = fitting.build(settings, vocabularies, start)
    if stage_1:
        characters, alphabet = read_arrays(stage_1[1])
        first = configs.load(stage_1[0], with_task=False)
        rows = zip(vocabularies[WORDS], table["defined_by"], strict=True)
        texts = {word: characters["words"][row] for word, row in rows if row}
        trained = fitting.build(first, alphabet, _read_weights(stage_1[2]))
        embed_definitions(trained, network, vocabularies[WORDS], texts)
    if settings.train.steps:
        train, valid = (
            {path.stem: np.asarray(np.load(path, "r")) for path in (folder / split).glob("*.npy")}
            | {"words": table["words"]}
            for split in ("train", "valid")
        )
        for arrays in (train, valid) if pairs else ():
            arrays["needed"] = arrays["paired"]
        fitting.fit(settings, network, train, valid)
    Weights(network.get_weights(), vocabularies).write(out)


def _read_weights(path: Path) -> Weights:
    if not path.is_dir():
        return Weights.read(path)
    import ntp_tf.inference.runtime  # noqa: F401  (a SavedModel needs TensorFlow and its text ops)
    from ntp_tf.training.export import exported_weights

    return exported_weights(str(path))


@main.command()
@click.argument("config", type=Path)
@click.argument("weights_file", metavar="WEIGHTS", type=Path)
@changes_option
@out_option
def export(config: Path, weights_file: Path, changes: Sequence[str], out: Path) -> None:
    """Write the SavedModel, as the pipeline's Trainer does."""
    from ntp_tf.features.premise_words import WordEncoder
    from ntp_tf.training.export import export as write_model
    from ntp_tf.training.premise_signatures import FEATURES, SAMPLE
    from ntp_tf.training.premise_task import search_settings

    settings, weights = configs.load(config, changes, with_task=False), Weights.read(weights_file)
    network = fitting.build(settings, weights.vocabularies, weights)
    settings = settings.updated({"search": search_settings(settings)})
    encoder = WordEncoder(weights.vocabularies[WORDS], settings.preset)
    write_model(settings, network, encoder, weights.vocabularies, FEATURES, [SAMPLE], str(out))


if __name__ == "__main__":
    main()
