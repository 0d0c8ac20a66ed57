"""Choose the schedules of `auto`: run candidate attempts, and print their greedy cover.

    python benchmarks/tune_schedule.py --source MPTP2078 - --out small.jsonl CANDIDATE...
    python benchmarks/tune_schedule.py --source MPTP2078 LIB --source MIZAR40 LIB --sample 400 ...

A candidate is written as results name their method, like `instances:match@48` or `e:mizar@16`.
It runs on validation problems. On training problems the premise model remembers the proofs, so
slices would come out too small. Runs are kept in OUT, and a rerun does only those that are missing.
"""

import functools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import override

import click
from tqdm import tqdm

from ntp_tf.corpora.corpus import open_corpus
from ntp_tf.inference.guide import ModelGuide
from ntp_tf.logic.problem import Problem, ProblemReader
from ntp_tf.prover.budget import Budget
from ntp_tf.prover.guidance import Premises
from ntp_tf.prover.prover import Prover
from ntp_tf.prover.settings import Attempt, Mode

LIMITS = (0.08, 0.16, 0.32)  # CPU seconds that an attempt may get
type Times = dict[str, dict[str, float | None]]  # candidate -> problem -> seconds to its proof


@dataclass(frozen=True)
class _RankingOnce(ModelGuide):
    """A schedule ranks once for all its attempts, so no candidate should pay for that."""

    @functools.cached_property
    def _rankings(self) -> dict[str, Premises]:
        return {}

    @override
    def premises(self, problem: Problem, top: int, budget: Budget) -> Premises:
        if problem.name not in self._rankings:
            with budget.meter.paused():
                self._rankings[problem.name] = super().premises(problem, top, Budget(60))
        return self._rankings[problem.name]


def _attempt(candidate: str) -> Attempt:
    name, _, size = candidate.partition("@")
    name, _, erased = name.partition("+")
    mode, _, strategy = name.partition(":")
    return Attempt(Mode(mode), strategy or None, int(size) if size else None, erased=bool(erased))


def greedy_cover(times: Times) -> Iterator[tuple[str, float, int]]:
    """Each time, the candidate and limit that add the most proofs for each second."""
    proved: set[str] = set()
    while True:
        options = {
            (candidate, limit): {name for name, t in row.items() if t and t <= limit} - proved
            for candidate, row in times.items()
            for limit in LIMITS
        }
        best = max(options, key=lambda option: len(options[option]) / option[1])
        if not options[best]:
            return
        proved |= options[best]
        yield *best, len(options[best])


@click.command()
@click.argument("candidates", nargs=-1, required=True)
@click.option("--source", "sources", nargs=2, multiple=True, help="A corpus, and a library or -.")
@click.option("--sample", type=int, help="Validation problems of each corpus.")
@click.option("--fixed", default=1, help="So many candidates lead; the rest get what they leave.")
@click.option("--out", required=True, type=Path)
def main(
    candidates: tuple[str, ...],
    sources: tuple[tuple[str, str], ...],
    sample: int | None,
    fixed: int,
    out: Path,
) -> None:
    times: Times = {candidate: {} for candidate in candidates}
    for candidate, name, seconds in map(json.loads, out.open()) if out.exists() else ():
        times.get(candidate, {})[name] = seconds
    problems, reader = [], ProblemReader()
    for path, library in sources:
        corpus, folder = open_corpus(Path(path)), None if library == "-" else Path(library)
        guide = _RankingOnce(library_folder=folder)
        for problem in corpus.problems("valid", sample, "goal" if folder else None):
            problems.append((f"{corpus.name}/{problem.name}", problem, guide))
    for number, candidate in enumerate(tqdm(candidates, disable=None)):
        attempt = _attempt(candidate)
        for name, problem, guide in problems:
            if name not in times[candidate]:
                prover = Prover(guide, seconds=LIMITS[-1], schedule=[attempt], reader=reader)
                result = prover.prove(problem.read, problem.name)
                own = result.status.decided and result.method.partition("@")[0] == attempt.label
                times[candidate][name] = result.cpu_s if own else None
                with out.open("a") as file:
                    print(json.dumps([candidate, name, times[candidate][name]]), file=file)
        if number < fixed:
            problems = [entry for entry in problems if not times[candidate][entry[0]]]
    left = {name for name, *_ in problems}
    rest = {c: {name: times[c][name] for name in left} for c in candidates[fixed:]}
    click.echo(f"{len(left)} problems are left after {', '.join(candidates[:fixed])}")
    for candidate, limit, gain in greedy_cover(rest):
        click.echo(f"{candidate:28} {limit:5} s  +{gain}")


if __name__ == "__main__":
    main()
