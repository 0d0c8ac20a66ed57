"""A benchmark's figures: counts, rates, and each system of ours against each peer."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence

import msgspec
import numpy as np

from ntp_tf.bench.options import SystemOptions
from ntp_tf.bench.rows import Row
from ntp_tf.logic.szs import Status

SUMMARY_FORMAT = 1
_RESAMPLES = 10_000
_FAIR_SHARE = 0.9


class Score(msgspec.Struct, frozen=True):
    system: str
    problems: int
    proved: int
    satisfiable: int
    cpu_s: float  # over all problems, failures included
    faults: dict[str, str]
    errors: dict[str, str] = {}  # the problems on which a solver crashed or refused its input
    time_received: float = 1.0  # the share of its CPU budget that it had used when it timed out

    @property
    def starved(self) -> bool:
        """As happens on a busy machine to Vampire, which counts time by the clock."""
        return self.time_received < _FAIR_SHARE

    @property
    def per_cpu_second(self) -> float:
        return self.proved / self.cpu_s if self.cpu_s else 0.0


class Comparison(msgspec.Struct, frozen=True):
    """On the problems that both were run on."""

    system: str
    baseline: str
    problems: int
    proved: int
    baseline_proved: int
    interval: tuple[float, float]  # 95% for the difference, by a paired bootstrap
    only_system: list[str]
    only_baseline: list[str]


class Summary(msgspec.Struct, frozen=True):
    format: int
    setting: dict[str, str]
    scores: list[Score]
    comparisons: list[Comparison]
    disputed: list[str]  # one system proved them and another found a model
    union: int = 0  # problems that any system proved, peers aside
    missing: dict[str, str] = {}  # the systems that are not installed, and what each lacks
    without_siblings: list[Score] = []  # on the problems of which no other part is trained on


def summarise(
    rows: Sequence[Row], setting: dict[str, str], with_siblings: Collection[str] = ()
) -> Summary:
    by_system: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        by_system[row.system][row.problem] = row
    scores = [_score(system, list(own.values())) for system, own in by_system.items()]
    options = {system: SystemOptions.parse(system) for system in by_system}
    comparisons = [
        _compare(system, other, by_system)
        for system, ours in options.items()
        for other, theirs in options.items()
        if not ours.is_peer and (theirs.is_peer or _ablates(theirs, ours))
    ]
    proved = {row.problem for row in rows if row.status.proved}
    disputed = proved & {
        row.problem for row in rows if row.status.decided and not row.status.proved
    }
    union = {row.problem for row in rows if row.solved and not options[row.system].is_peer}
    apart = [
        _score(system, [row for row in own.values() if row.problem not in with_siblings])
        for system, own in by_system.items()
        if with_siblings
    ]
    figures = scores, comparisons, sorted(disputed), len(union)
    return Summary(SUMMARY_FORMAT, setting, *figures, without_siblings=apart)


def _ablates(other: SystemOptions, ours: SystemOptions) -> bool:
    return (other.name, other.time) == (ours.name, ours.time) and ours.networks > other.networks


def _score(system: str, rows: list[Row]) -> Score:
    shares = [
        row.cpu_s / row.limit_s for row in rows if row.status is Status.TIMEOUT and row.limit_s
    ]
    return Score(
        system,
        len(rows),
        sum(row.solved for row in rows),
        sum(row.status.decided and not row.status.proved and not row.fault for row in rows),
        round(sum(row.cpu_s for row in rows), 2),
        {row.problem: row.fault for row in rows if row.fault},
        {row.problem: row.message for row in rows if row.status is Status.ERROR},
        round(statistics.fmean(shares or [1]), 3),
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
