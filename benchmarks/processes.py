"""Running `ntp` in processes of its own, and measuring them."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from ntp_tf.inference.models import ModelLocation

NTP = (sys.executable, "-m", "ntp_tf")


class Running(NamedTuple):
    grpc: str
    rest: str
    process: psutil.Process


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float


@contextmanager
def ntp_serve(folder: Path | None, *options: str) -> Iterator[Running]:
    command = [*NTP, "serve", "--port=0", "--rest-port=0", *ModelLocation(folder).arguments()]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            grpc, rest = server.stdout.readline().strip(), server.stdout.readline().strip()
            yield Running(grpc, rest, psutil.Process(server.pid))
        finally:
            server.terminate()


def cost_of(*arguments: object, program: Sequence[str] = NTP) -> Cost:
    """Of a whole command, which must succeed. The CPU time includes E's; the memory does not."""
    command = [*program, *map(str, arguments)]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as child:
        # The child's own high-water mark would start from this process's, so it is sampled.
        while not (waited := os.wait4(child.pid, os.WNOHANG))[0]:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.005)
    _, status, usage = waited
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return Cost(wall, cpu, peak / 2**20)
