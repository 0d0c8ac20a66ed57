"""However a command is ended, every process that it started ends too."""

import contextlib
import signal
import subprocess
import sys
import time

import psutil
import pytest

from ntp_tf import process
from tests.formulas import ENDLESS

PATIENCE = 30  # seconds; left alone, the children below would run for much longer
# Nobody can prove this step, so the checker's solvers take all their turns.
FALSE_PROOF = ENDLESS + "cnf(x, plain, p(c), inference(r, [status(thm)], [detachment, k, s]))."
SOLVERS = {"e": "eprover", "instances": "smt/child.py"}


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def running(one, name=""):
    with contextlib.suppress(psutil.NoSuchProcess):
        return one.status() != psutil.STATUS_ZOMBIE and name in " ".join(one.cmdline())
    return False


@contextlib.contextmanager
def working(command, solver, count=1):
    """The command and its descendants, once `count` solvers are deep in their search."""

    def busy(one):
        with contextlib.suppress(psutil.NoSuchProcess):
            return running(one, solver) and one.cpu_times().user > 0.3

    def descendants():
        found = parent.children(recursive=True)
        return found if sum(filter(None, map(busy, found))) >= count else None

    parent, children = psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL), []
    try:
        children = eventually(descendants)
        yield parent, children
    finally:
        for one in filter(running, (parent, *children)):
            one.kill()
        parent.wait()


@pytest.fixture
def prove(tmp_path):
    (problem := tmp_path / "endless.p").write_text(ENDLESS)
    return [sys.executable, "-m", "ntp_tf", "prove", "--time=600", problem, problem]


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(("mode", "jobs"), [("e", 1), ("e", 2), ("instances", 1)])
def test_no_solver_or_worker_outlives_the_prover(prove, mode, jobs, number):
    command = [*prove, f"--mode={mode}", f"--jobs={jobs}"]
    with working(command, SOLVERS[mode], jobs) as (parent, children):
        parent.send_signal(number)
        assert parent.wait(PATIENCE) == (-number if number == signal.SIGKILL else 128 + number)
        eventually(lambda: not any(map(running, children)))


def test_spass_does_not_outlive_the_checker():
    script = (
        "import ntp_tf, sys; from ntp_tf.logic import entailment as e;"
        "e._TURNS = (100,); e._Query.z3 = lambda *_: e.Answer.UNKNOWN;"
        "ntp_tf.check(*sys.argv[1:])"
    )
    with working([sys.executable, "-c", script, ENDLESS, FALSE_PROOF], "SPASS") as (parent, left):
        parent.kill()
        eventually(lambda: not any(map(running, left)))


def test_a_child_s_own_children_end_too():
    script = "import sys; from ntp_tf import process; process.run(sys.argv[1:], '', 600)"
    command = [sys.executable, "-c", script, "sh", "-c", "sha256sum /dev/zero & wait"]
    with working(command, "sha256sum") as (parent, children):
        parent.kill()
        eventually(lambda: not any(map(running, children)))


def test_an_interruption_at_any_moment_leaves_no_child():
    def interrupt(*_):
        raise KeyboardInterrupt

    def run_until(seconds):
        signal.setitimer(signal.ITIMER_REAL, seconds)
        process.run(["sleep", "60"], "", 60)

    handler = signal.signal(signal.SIGALRM, interrupt)
    before = set(psutil.Process().children())
    try:
        for microseconds in range(20, 3000, 20):
            with pytest.raises(KeyboardInterrupt):
                run_until(microseconds / 1e6)
    finally:
        signal.signal(signal.SIGALRM, handler)
    assert set(psutil.Process().children()) <= before


def test_a_command_under_nohup_goes_on_after_a_hang_up(prove):
    with working(["nohup", *prove, "--mode=e"], "eprover") as (parent, _):
        parent.send_signal(signal.SIGHUP)
        parent.terminate()
        assert parent.wait(PATIENCE) == 128 + signal.SIGTERM
