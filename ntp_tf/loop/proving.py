"""Running the whole prover, and a peer, on a loop's theorems. Finished searches are kept."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ntp_tf.bench.keys import system_key
from ntp_tf.bench.peers.portfolios import PEERS, versions
from ntp_tf.bench.peers.solvers import NotInstalledError
from ntp_tf.bench.rows import ROWS, resume_rows
from ntp_tf.bench.run import run_benchmark
from ntp_tf.bench.systems import System
from ntp_tf.inference.models import ModelLocation
from ntp_tf.logic.szs import Status
from ntp_tf.loop.theorems import Proofs, Theorems
from ntp_tf.tasks.clauses.searches import NAMED_FAULTS, UNREADABLE

PROVER, WITHOUT_NETWORKS = "auto", "auto,networks=false"
_FAILURES = (*UNREADABLE, Status.ERROR)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trials:
    theorems: Theorems
    folder: Path
    seconds: float
    jobs: int

    @property
    def peer(self) -> str:
        """The strongest that is installed. cvc5 always is."""
        for name in ("hammer", "vampire") if self.theorems.ordered else ("vampire",):
            with suppress(NotInstalledError):
                versions(PEERS[name])
                return name
        return "cvc5"

    def proofs(
        self, label: str, names: list[str], models: ModelLocation | None, library: Path | None
    ) -> Proofs:
        """What a system of `ntp bench` proves in time. Each proof of ours has been checked."""
        label = WITHOUT_NETWORKS if label == PROVER and not models else label
        suite, corpus = self.theorems.suite, self.theorems.corpus
        system = System.of(label, self.seconds, models or ModelLocation(), library)
        keyed = {system_key(suite, system, system.model_infos()): system}
        stored = resume_rows(self.folder / ROWS)
        rows = run_benchmark(suite, corpus, names, keyed, stored, self.folder, self.jobs)
        troubled = [row for row in rows if row.status in _FAILURES and not system.peer]
        for row in troubled[:NAMED_FAULTS]:
            log.warning("  skipped %s: %s", row.problem, row.message)
        if troubled[NAMED_FAULTS:]:
            log.warning("  and %d more; see %s", len(troubled) - NAMED_FAULTS, self.folder / ROWS)
        return {row.problem: row.premises for row in rows if row.solved}
