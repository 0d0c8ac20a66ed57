import pytest

from ntp_tf.prover.budget import Budget
from ntp_tf.prover.encoding import Slice
from ntp_tf.prover.schedule import attempt_budget, for_horn, merged, with_shares
from ntp_tf.prover.settings import Attempt, Mode


def test_slices_that_hold_every_axiom_become_one_attempt():
    schedule = [Attempt(premises=4), Attempt(premises=10, weight=2), Attempt(Mode.PURE), Attempt()]
    assert merged(schedule, 10) == [Attempt(premises=4), Attempt(weight=3), Attempt(Mode.PURE)]


def test_shares_are_of_the_time_that_is_left():
    schedule = [Attempt(weight=2), Attempt(), Attempt()]
    assert [share for _, share in with_shares(schedule)] == [0.5, 0.5, 1]
    assert [share for _, share in with_shares(schedule, 0.5)] == [2 / 8, 1 / 6, 1 / 5]


@pytest.mark.parametrize(("seconds", "given"), [(100, 1), (1, 0.03), (0.02, 0.02)])
def test_an_attempt_gets_time_to_start_but_never_more_than_is_left(monkeypatch, seconds, given):
    monkeypatch.setattr("ntp_tf.prover.budget.Meter.seconds", 0.0)
    assert attempt_budget(Attempt(), Budget(seconds), 0.01).seconds == pytest.approx(given)


@pytest.mark.parametrize(
    ("clauses", "first"),
    [
        (["~p(X1)|p(f(X1))", "f(X1)!=a|q"], ["goal-prefixes"]),
        (["f(X1)=X1", "f(a)!=a"], ["auto"]),
        (["~p(X1)|q|f(X1)=a"], []),
    ],
)
def test_only_horn_problems_get_more_strategies(clauses, first):
    attempts = for_horn(Slice([], clauses, complete=True, symbols=[]))
    assert [attempt.strategy for attempt in attempts[:1]] == first
