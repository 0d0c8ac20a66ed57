"""Inputs on which a parser once failed, named TARGET-WHAT, and the fuzzer's seeds."""

from pathlib import Path

import pytest

from tests.fuzz import targets

FINDINGS = sorted(Path(__file__).with_name("findings").iterdir())


@pytest.mark.parametrize("path", FINDINGS, ids=lambda path: path.name)
def test_a_finding_stays_fixed(path):
    getattr(targets, path.name.partition("-")[0])(path.read_bytes())


@pytest.mark.parametrize("target", targets.TARGETS)
def test_the_seeds_pass(target):
    assert targets.TARGETS[target]
    for seed in targets.TARGETS[target]:
        target(seed)
