"""One `ntp bench` run from end to end: choose systems and problems, run them, and report."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from ntp_tf.bench import libraries
from ntp_tf.bench.keys import system_key
from ntp_tf.bench.peers.portfolios import PEERS, Hammer, versions
from ntp_tf.bench.peers.solvers import NotInstalledError
from ntp_tf.bench.report import check_report, write_report
from ntp_tf.bench.rows import ROWS, resume_rows
from ntp_tf.bench.run import run_benchmark
from ntp_tf.bench.suites import SUITES, Suite
from ntp_tf.bench.summary import Summary, summarise
from ntp_tf.bench.systems import System
from ntp_tf.corpora.ordered import OrderedCorpus
from ntp_tf.corpora.problems import Corpus
from ntp_tf.corpora.splits import Split
from ntp_tf.errors import InputError
from ntp_tf.inference.models import ModelLocation
from ntp_tf.library.store import open_library
from ntp_tf.prover import eprover


def default_labels(suite: Suite) -> tuple[str, ...]:
    peers = (n for n, peer in PEERS.items() if suite.needs_library or not isinstance(peer, Hammer))
    return (*peers, "auto")


@dataclass(frozen=True)
class Benchmark:
    suite_name: str
    source: Path  # of the corpus
    split: Split | None  # None: all of them
    sample: int | None
    seconds: float
    out: Path

    @property
    def suite(self) -> Suite:
        return SUITES[self.suite_name]

    def run(
        self, labels: Sequence[str], models: ModelLocation, library: Path | None, jobs: int
    ) -> Summary:
        check_report(self.out)
        stored = resume_rows(self.out / ROWS)
        folder = library or (self.out / "library" if self.suite.needs_library else None)
        systems, missing, programs = [], {}, {eprover.version()}
        for system in [System.of(label, self.seconds, models, folder) for label in labels]:
            try:
                programs |= versions(system.peer) if system.peer else set()
                systems.append(system)
            except NotInstalledError as error:
                missing[system.label] = str(error)

        corpus = self.suite.open(self.source)
        names = self.suite.names(corpus, self.split)[: self.sample or self.suite.sample]
        if not names:
            raise InputError(f"the {self.split or 'all'} split of {self.source} is empty")
        if folder:
            self._prepare_library(corpus, folder, build=library is None)
        keyed = {system_key(self.suite, each, each.model_infos()): each for each in systems}
        rows = run_benchmark(self.suite, corpus, names, keyed, stored, self.out, jobs)

        setting = {"suite": self.suite_name, "split": self.split or "all"}
        setting |= {"CPU seconds": f"{self.seconds:g}", "jobs": str(jobs)}
        setting |= {"prover": ", ".join(sorted(programs)), "machine": platform.machine()}
        summary = summarise(rows, setting, set(filter(corpus.has_trained_sibling, names)))
        summary = structs.replace(summary, missing=missing)
        write_report(summary, rows, self.out)
        return summary

    def _prepare_library(self, corpus: Corpus, folder: Path, *, build: bool) -> None:
        ordered = corpus if self.suite.needs_library and isinstance(corpus, OrderedCorpus) else None
        if ordered and build:
            libraries.build_library(ordered, folder)
            return
        library = open_library(folder)
        if ordered:
            libraries.check_order(library, ordered)
        # Within an order, a goal sees no proof of its own, whichever split it is in.
        libraries.check_proofs(library, corpus, all_held_out=not (self.split or ordered))
