from ntp_tf.prover.schedule import fitted, with_shares
from ntp_tf.prover.settings import Attempt, Mode


def test_slices_that_hold_every_axiom_become_one_attempt():
    schedule = [Attempt(premises=4), Attempt(premises=10, weight=2), Attempt(Mode.PURE), Attempt()]
    assert fitted(schedule, 10) == [Attempt(premises=4), Attempt(weight=3), Attempt(Mode.PURE)]


def test_shares_are_of_the_time_that_is_left():
    schedule = [Attempt(weight=2), Attempt(), Attempt()]
    assert [share for _, share in with_shares(schedule)] == [0.5, 0.5, 1]
    assert [share for _, share in with_shares(schedule, 0.5)] == [2 / 8, 1 / 6, 1 / 5]
