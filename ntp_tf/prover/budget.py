"""What one problem may spend: CPU seconds, and optionally processed clauses."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


class OutOfBudgetError(Exception):
    """Stops work in Python, such as reading or clausifying, when the time is up."""


@dataclass
class Meter:
    """Everything spent on one problem. Times come from the operating system."""

    started: float = field(default_factory=time.process_time)
    outside: float = 0.0  # seconds spent in E, or waiting for a server
    processed: int = 0  # distinct clauses that E was given or picked, over all its runs
    scored: int = 0  # clauses and premises that a network scored

    @property
    def seconds(self) -> float:
        return time.process_time() - self.started + self.outside

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave out what is loaded once for a whole command."""
        before = time.process_time()
        try:
            yield
        finally:
            self.started += time.process_time() - before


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

    def share(self, fraction: float) -> "Budget":
        """That fraction of what is left, on the same meter."""
        return Budget(
            self.meter.seconds + fraction * self.seconds,
            self.meter.processed + fraction * self.clauses,
            self.meter,
        )
