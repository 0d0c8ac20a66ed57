"""A benchmark's figures: counts, rates, and each system against the best baseline."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ntp_tf.bench.run import Row
from ntp_tf.bench.systems import BASELINES, Spec

SUMMARY_FORMAT = 1
_RESAMPLES = 10_000


class Score(Struct, frozen=True):
    system: str
    problems: int
    proved: int
    satisfiable: int
    cpu_s: float  # over all problems, failures included
    faults: dict[str, str]

    @property
    def per_cpu_second(self) -> float:
        return self.proved / self.cpu_s if self.cpu_s else 0.0


class Comparison(Struct, frozen=True):
    """On the problems that both were run on."""

    system: str
    baseline: str
    problems: int
    proved: int
    baseline_proved: int
    interval: tuple[float, float]  # 95% for the difference, by a paired bootstrap
    only_system: list[str]
    only_baseline: list[str]


class Summary(Struct, frozen=True):
    format: int
    setting: dict[str, str]
    scores: list[Score]
    comparisons: list[Comparison]
    disputed: list[str]  # one system proved them and another found a model
    union: int = 0  # problems that any system proved, baselines aside


def summarise(rows: Sequence[Row], setting: dict[str, str]) -> Summary:
    by_system: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        by_system[row.system][row.problem] = row
    scores = [_score(system, list(own.values())) for system, own in by_system.items()]
    specs = {system: Spec.parse(system) for system in by_system}
    comparisons = [
        _compare(system, other, by_system)
        for system, spec in specs.items()
        for other, theirs in specs.items()
        if spec.name not in BASELINES and (theirs.name in BASELINES or _ablates(theirs, spec))
    ]
    proved = {row.problem for row in rows if row.status.proved}
    disputed = proved & {
        row.problem for row in rows if row.status.decided and not row.status.proved
    }
    union = {row.problem for row in rows if row.solved and specs[row.system].name not in BASELINES}
    return Summary(SUMMARY_FORMAT, setting, scores, comparisons, sorted(disputed), len(union))


def _ablates(other: Spec, spec: Spec) -> bool:
    return (other.name, other.time) == (spec.name, spec.time) and spec.networks > other.networks


def _score(system: str, rows: list[Row]) -> Score:
    return Score(
        system,
        len(rows),
        sum(row.solved for row in rows),
        sum(row.status.decided and not row.status.proved and not row.fault for row in rows),
        round(sum(row.cpu_s for row in rows), 2),
        {row.problem: row.fault for row in rows if row.fault},
    )


def _compare(system: str, baseline: str, rows: dict[str, dict[str, Row]]) -> Comparison:
    names = [name for name in rows[system] if name in rows[baseline]]
    ours, theirs = (
        np.array([rows[s][name].solved for name in names], int) for s in (system, baseline)
    )
    gains = ours - theirs
    totals = np.random.default_rng(0).choice(gains, (_RESAMPLES, len(names))).sum(axis=1)
    low, high = np.percentile(totals, [2.5, 97.5]).tolist()
    only = [[name for name, gain in zip(names, gains, strict=True) if gain == s] for s in (1, -1)]
    return Comparison(
        system, baseline, len(names), int(ours.sum()), int(theirs.sum()), (low, high), *only
    )
