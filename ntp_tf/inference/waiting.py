"""Which budget pays for waiting on a server.

Models are called from deep inside ranking, which knows nothing of budgets, so the budget travels
beside the call and not in it.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ntp_tf.prover.budget import Budget

_budget: ContextVar[Budget | None] = ContextVar("budget", default=None)


@contextmanager
def charged_to(budget: Budget) -> Iterator[None]:
    """Requests in this block take their deadlines from `budget`, and spend it."""
    token = _budget.set(budget)
    try:
        yield
    finally:
        _budget.reset(token)


def current_budget() -> Budget:
    return _budget.get() or Budget(math.inf)


@contextmanager
def waiting(budget: Budget) -> Iterator[None]:
    """Charge the block's wall time, less the CPU time that the meter counts by itself."""
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        yield
    finally:
        budget.meter.outside += max(0, time.perf_counter() - wall - (time.process_time() - cpu))
