"""Training each network on a turn's proofs, by that network's own pipeline."""

import logging
import shutil
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ntp_tf.corpora.tstp import spelled
from ntp_tf.errors import InputError
from ntp_tf.files import scratch_folder, staged, write_text
from ntp_tf.inference.models import ModelLocation
from ntp_tf.library.library import Library
from ntp_tf.library.store import create_library
from ntp_tf.loop.theorems import Proofs, Theorems
from ntp_tf.prover.settings import Settings
from ntp_tf.tasks import registry
from ntp_tf.tasks.clauses.examples import Searches
from ntp_tf.tasks.clauses.task import ClauseData
from ntp_tf.tasks.configs import load
from ntp_tf.tasks.premises.gate import PremiseGate
from ntp_tf.training.config import Config, builtins, convert
from ntp_tf.training.published import as_models
from ntp_tf.training.run import run
from ntp_tf.training.verdict import Verdict

TASKS = ("clauses", "premises")
# Few enough steps for a CPU, and gentle enough to keep what the starting model knows.
PREMISE_DEFAULTS = (
    *("train.steps=0", "train.batch_size=8", "train.learning_rate=0.0001"),
    *("train.valid_batches=4", "data.sampling.goals=400", "data.sampling.valid_goals=30"),
    *("network.premises=384", "data.sampling.shortlist=384", "evaluate.floor=0"),
    *("gate.clauses=2000", "gate.seconds=2"),  # E is slow on large terms, such as HOL4's
)
# Here `train.steps=0` means one pass over the proofs. Too few steps would leave the model as it is.
FEWEST_PREMISE_STEPS, MOST_PREMISE_STEPS = 12, 150
CLAUSE_DEFAULTS = ("gate.seconds=3",)  # one search that runs away would outlast all the others
log = logging.getLogger(__name__)


def read_configs(
    problems: Path, files: Sequence[Path], changes: Sequence[str], *, needs_clauses: bool = True
) -> dict[str, Config]:
    """One for each task to train. A change is the clause task's, unless it starts with `premises.`.

    Unless the loop `needs_clauses`, only a config or a change of its own asks for that task.
    """
    given = {load(file, with_task=False).task: file for file in files}
    if len(given) < len(files) or given.keys() - set(TASKS):
        raise InputError("the loop takes one config for clauses and one for premises, at the most")
    own = [each.removeprefix("premises.") for each in changes if each.startswith("premises.")]
    others = [each for each in changes if not each.startswith("premises.")]
    defaults = () if "premises" in given else ("task=premises", *PREMISE_DEFAULTS)
    gate = f"gate.corpus={problems}"
    configs = {
        "clauses": load(
            given.get("clauses"), [*(() if "clauses" in given else CLAUSE_DEFAULTS), *others, gate]
        ),
        "premises": load(given.get("premises"), [*defaults, *own, gate]),
    }
    if any(config.platform.serving_root for config in configs.values()):
        raise InputError("the loop serves from its --root, so its configs take no serving_root")
    convert(configs["clauses"].search, Settings, "search")  # fail now, not after the searches
    if not (needs_clauses or others or "clauses" in given):
        del configs["clauses"]
    return configs


@dataclass(frozen=True)
class Lessons:
    theorems: Theorems
    root: Path
    configs: Mapping[str, Config]
    start: ModelLocation | None
    library: Path | None  # that the theorems are proved from
    seconds: float

    def teach(self, proofs: Proofs, past: Sequence[Mapping[str, Verdict]]) -> dict[str, Verdict]:
        """`proofs` are of train and valid theorems, and `past` has the earlier turns' verdicts."""
        kept = {task for turn in past for task, verdict in turn.items() if verdict.blessed}
        proofs = {**self.theorems.known_valid(), **proofs}
        verdicts = {}
        if "clauses" in self.configs:
            verdicts["clauses"] = self._clauses(proofs, past, kept)
        config, library = self.configs["premises"], self.theorems.library(proofs)
        one_pass = min(len(library.proved) // config.train.batch_size, MOST_PREMISE_STEPS)
        if not config.train.steps and one_pass < FEWEST_PREMISE_STEPS:
            log.info("There are too few proofs to train the premise model on")
        elif not self.theorems.offer_a_choice(min(convert(config.gate, PremiseGate).slices)):
            log.info("The problems have too few axioms to train the premise model on")
        else:
            verdicts["premises"] = self._premises(
                library, proofs, kept, config.train.steps or one_pass
            )
        return verdicts

    def _config(self, task: str, kept: Collection[str]) -> Config:
        config = self.configs[task]
        # Until a model is kept, training starts from `train.weights`.
        changes: dict[str, Any] = {"train.warm_start": task in kept}
        if self.library:
            changes |= {"gate.library": str(self.library), "gate.variant": "goal"}
        if self.start:
            info = self.start.open(task).info
            changes["network.preset"] = config.network.get("preset", info.preset)
            changes["train.weights"] = str(config.train.weights or self.start.path(task))
            changes["search"] = config.search or info.settings
        return config.updated(changes)

    def _premises(
        self, library: Library, proofs: Proofs, kept: Collection[str], steps: int
    ) -> Verdict:
        log.info("Training the premise model")
        # Unlike the loop's library, this one has valid proofs. Its fixed path keeps steps cached.
        shutil.rmtree(source := self.root / "spans" / "library", ignore_errors=True)
        create_library(library, source)
        changes = {"data.sources": [str(source)], "data.sampling.besides": [*map(spelled, proofs)]}
        config = self._config("premises", kept).updated(changes | {"train.steps": steps})
        return run(registry.task("premises"), config, self.root).verdict

    def _clauses(
        self, proofs: Proofs, past: Sequence[Mapping[str, Verdict]], kept: Collection[str]
    ) -> Verdict:
        log.info("Training the clause model")
        config, span = self._config("clauses", kept), self.root / "spans" / str(len(past) + 1)
        # A rejected model searches too: the incumbent would only find the same proofs again.
        earlier = [turn["clauses"].candidate for turn in past if "clauses" in turn]
        guide = earlier[-1] if earlier else self.start and self.start.path("clauses")
        if not span.exists():
            self._write_span(config, proofs, str(guide or ""), span)
        numbers = [number for number, turn in enumerate(past, 1) if "clauses" in turn]
        spans = [*(str(span.with_name(str(number))) for number in numbers), str(span)]
        changes = {"data.records": [*config.data.get("records", []), *spans], "data.searches": []}
        return run(registry.task("clauses"), config.updated(changes), self.root).verdict

    def _write_span(self, config: Config, proofs: Proofs, guide: str, span: Path) -> None:
        task = registry.task("clauses")
        with (
            as_models(guide, "clauses") if guide else nullcontext() as models,
            scratch_folder() as scratch,
            staged(span) as staging,
        ):
            write_proofs(proofs, listed := scratch / "proofs.txt")
            searches = Searches(
                corpus=self.theorems.source,
                variant=self.theorems.suite.variant,
                proofs=listed,
                seconds=self.seconds,
                models=models.folder if models else None,
                library=self.library,
            )
            config = task.complete(
                config.updated({"data.searches": [builtins(searches)]}), self.root
            )
            task.generate(convert(config.data, ClauseData), str(staging), config.platform.beam_args)


def write_proofs(proofs: Proofs, path: Path) -> None:
    lines = (f"{spelled(name)}: {' '.join(premises)}\n" for name, premises in proofs.items())
    write_text(path, "".join(lines))
