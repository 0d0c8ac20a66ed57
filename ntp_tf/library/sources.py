"""Filling a library from a corpus, from TPTP files and from known proofs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ntp_tf.corpora.archives import as_folder, is_archive
from ntp_tf.corpora.corpus import open_ordered
from ntp_tf.corpora.ordered import OrderedCorpus
from ntp_tf.corpora.proofs import problem_name, read_names, read_proofs
from ntp_tf.corpora.twins import formula_digest
from ntp_tf.errors import InputError
from ntp_tf.library.library import HUMAN_PROOF, MACHINE_PROOF, Library, Use
from ntp_tf.library.store import is_library, open_library
from ntp_tf.logic.file_names import opens_as_tptp, problem_files, visible_files
from ntp_tf.logic.problem import Problem, ProblemReader
from ntp_tf.logic.reader import parse_formula
from ntp_tf.logic.syntax import TRUE, Statement
from ntp_tf.progress import progress


@dataclass(frozen=True)
class Additions:
    facts: Sequence[Path] = ()  # TPTP files, or folders of them
    goals: Sequence[Path] = ()  # solved problems; their own axioms may be hypotheses, not facts
    proofs: Sequence[Path] = ()  # files, or folders of them
    order: Path | None = None  # a list of names, or a TPTP file that states them in order
    keep_held_out: bool = False
    replacing: bool = False  # a fact may take the place of another with its name


def build(additions: Additions) -> tuple[Library, int]:
    """A new library, and how many held-out proofs were left out. One source may be a corpus."""
    corpora = {path: corpus for path in additions.facts if (corpus := open_ordered(path))}
    if len(corpora) > 1:
        raise InputError("a library takes one corpus at most, since each has an order of its own")
    base = from_corpus(*corpora.values()) if corpora else Library.empty()
    files = [path for path in additions.facts if path not in corpora]
    library, skipped = extend(base, replace(additions, facts=files))
    if not len(library.usable(None)):
        raise InputError(f"no facts in {', '.join(map(str, additions.facts))}")
    return library, skipped


def open_source(
    source: Path, additions: Additions | None = None
) -> tuple[Library, OrderedCorpus | None]:
    """In memory, a stored library or the one that `source` builds, and the corpus if it is one."""
    additions = additions or Additions()
    if corpus := open_ordered(source):
        library = from_corpus(corpus)
    elif is_library(source):
        library = open_library(source)
    else:
        library, additions = Library.empty(), replace(additions, facts=[source])
    return extend(library, additions)[0], corpus


def from_corpus(corpus: OrderedCorpus) -> Library:
    """Every statement, and the proofs of the training split alone."""
    held_out = [name for name in corpus.theorems if not corpus.may_learn_from(name)]
    names = [name for name in corpus.order if name in corpus.formulas]
    if unordered := corpus.formulas.keys() - set(names):
        raise InputError(f"{corpus.source}: the library order lacks {min(unordered)}")
    library = Library.empty(corpus.order, held_out).with_statements(
        Statement(name, "axiom", parse_formula(corpus.formulas[name], name))
        for name in _progress(names)
    )
    return library.with_uses(corpus_uses(library, corpus, corpus.may_learn_from))


def corpus_uses(
    library: Library, corpus: OrderedCorpus, wanted: Callable[[str], bool]
) -> Iterator[Use]:
    """The corpus's machine and human proofs of the `wanted` theorems."""
    known = ((MACHINE_PROOF, corpus.proofs.items()), (HUMAN_PROOF, corpus.human_premises()))
    for strength, proofs in known:
        for theorem, premises in proofs:
            if wanted(theorem) and (proved := library.rows(theorem)):
                rows = (row for premise in premises for row in library.rows(premise))
                stating = (row for row in rows if library.entries[row].formula != TRUE.symbol)
                yield from (Use(proved[0], row, strength) for row in stating)


def extend(library: Library, additions: Additions) -> tuple[Library, int]:
    """The library with `additions`, and how many held-out proofs were left out."""
    reader = ProblemReader()
    sources = {
        path: reader.read(path)
        for path in _files(additions.facts, partial(problem_files, with_axioms=True))
    }
    solved = {path: reader.read(path) for path in _files(additions.goals, problem_files)}
    goals: dict[str, list[tuple[Statement, Problem]]] = {}
    for path, problem in (sources | solved).items():
        if problem.conjectures:
            # Named after its file, since goals often share a name.
            goal = problem.conjecture(problem_name(path))
            for alias in {goal.name, problem.conjectures[0].name}:
                goals.setdefault(alias, []).append((goal, problem))
    facts = [fact for problem in sources.values() for fact in facts_of(problem)]
    if statements := [*facts, *(goal for named in goals.values() for goal, _ in named)]:
        library = library.with_statements(_progress(statements), replacing=additions.replacing)
    if additions.order:
        library = library.with_order(_order(additions.order, library, reader))

    def is_theorem(name: str) -> bool:
        return name in goals or bool(library.rows(name))

    held_out = library.off_limits() & (not additions.keep_held_out)
    uses: list[Use] = []
    skipped = 0
    for path in _files(additions.proofs, visible_files):
        for theorem, premises in read_proofs(path, is_theorem):
            found = _uses(library, theorem, premises, goals.get(theorem, []), path)
            if any(held_out[use.theorem] for use in found):
                skipped += 1
            else:
                uses += found
    return library.with_uses(uses), skipped


def facts_of(problem: Problem) -> Iterator[Statement]:
    """What a problem supposes for its own goal's sake is no fact."""
    supposed = () if problem.goal is None else ("hypothesis", "assumption", "negated_conjecture")
    return (axiom for axiom in problem.axioms if axiom.role not in supposed)


def _uses(
    library: Library,
    theorem: str,
    premises: Sequence[str],
    goals: Sequence[tuple[Statement, Problem]],
    path: Path,
) -> list[Use]:
    rows, local = library.rows(theorem), {theorem}
    if goals:
        digests = {formula_digest(goal.formula) for goal, _ in goals}
        rows = [row for goal, _ in goals for row in library.rows(goal.name)]
        rows = [row for row in rows if int(library.digests[row]) in digests]
        local |= {s.name for _, problem in goals for s in (*problem.axioms, *problem.conjectures)}
    if not rows:
        raise InputError(f"{path}: the library has no theorem {theorem}; pass it with --goals")
    if len(set(library.digests[rows])) > 1:
        raise InputError(f"{path}: several theorems are called {theorem}; use its file's stem")
    uses = []
    for premise in premises:
        used = library.fact_rows(premise)
        if not used and premise not in local:
            raise InputError(f"{path}: {theorem} uses {premise}, which the library lacks")
        uses += [Use(rows[0], row) for row in used]
    return uses


def _order(path: Path, library: Library, reader: ProblemReader) -> list[str]:
    if path.is_file() and opens_as_tptp(path):
        names = list(dict.fromkeys(axiom.name for axiom in reader.read(path).axioms))
    else:
        names = read_names(path)
    if not any(map(library.fact_rows, names)):
        raise InputError(f"{path} names none of the library's facts")
    return names


def _files(paths: Sequence[Path], listed: Callable[[Path], list[Path]]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir() or is_archive(path):
            folder = as_folder(path)
            yield from (folder / file for file in listed(folder))
        else:
            yield path


def _progress[Item](items: Sequence[Item]) -> Iterable[Item]:
    yield from progress("indexing", items, " facts")
