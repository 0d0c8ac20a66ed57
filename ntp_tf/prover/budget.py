"""What one problem may spend: CPU seconds, and optionally processed clauses.

A `Meter` adds up what has been spent, in this process and in the solvers. A `Budget` is a reading
of the meter at which to stop, and each attempt gets a share of the problem's. Long loops call
`tick`, and a timer interrupts whatever does not, such as the work on one huge formula.
"""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

_GRACE = 0.06  # of a budget: time to write down a proof that was found at the last moment
_LOOKS = 100  # at the meter, in the course of a budget


class OutOfBudgetError(Exception):
    """Stops work in Python, such as reading or clausifying, when the time is up."""


@dataclass
class Meter:
    """Everything spent on one problem. Times come from the operating system."""

    started: float = field(default_factory=time.process_time)
    outside: float = 0.0  # seconds spent in E, or waiting for a server
    processed: int = 0  # distinct clauses that E was given or picked, over all its runs
    scored: int = 0  # clauses and premises that a network scored
    pauses: int = 0  # that are under way

    @property
    def seconds(self) -> float:
        return time.process_time() - self.started + self.outside

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave out what is loaded once for a whole command."""
        before = time.process_time()
        self.pauses += 1
        try:
            yield
        finally:
            if self.pauses == 1:
                self.started += time.process_time() - before
            self.pauses -= 1


@dataclass(frozen=True)
class Budget:
    """The readings of `meter` at which to stop."""

    until_seconds: float
    until_processed: float = math.inf
    meter: Meter = field(default_factory=Meter)

    @property
    def seconds(self) -> float:
        return self.until_seconds - self.meter.seconds

    @property
    def clauses(self) -> float:
        return self.until_processed - self.meter.processed

    @property
    def spent(self) -> bool:
        return self.seconds <= 0 or self.clauses < 1

    def tick(self) -> None:
        if self.seconds <= 0:
            raise OutOfBudgetError

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Raise OutOfBudgetError in whatever Python code is running once the grace is over too.

        Only the main thread can be interrupted. Others rely on `tick`.
        """
        total = self.seconds
        if threading.current_thread() is not threading.main_thread() or not 0 < total < math.inf:
            yield
            return

        def look(*_: object) -> None:
            if not self.meter.pauses and self.seconds < -_GRACE * total:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)  # what cleans up is left in peace
                raise OutOfBudgetError

        # This timer runs only while we compute, so it does not break into a wait.
        interval = min(max(total / _LOOKS, 0.001), 1)
        handler = signal.signal(signal.SIGVTALRM, look)
        timer = signal.setitimer(signal.ITIMER_VIRTUAL, interval, interval)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
            signal.signal(signal.SIGVTALRM, handler)

    def share(self, fraction: float) -> "Budget":
        """That fraction of what is left, on the same meter."""
        return Budget(
            self.meter.seconds + fraction * self.seconds,
            self.meter.processed + fraction * self.clauses,
            self.meter,
        )

    def fraction(self, seconds: float) -> float:
        """How much of what is left `seconds` are, and at most all of it."""
        return min(1, seconds / max(self.seconds, 1e-9))
