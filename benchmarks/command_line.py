"""Time whole `ntp` commands on small and large inputs: python benchmarks/command_line.py"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ntp_tf.logic.reader import parse

NTP = str(Path(sys.executable).with_name("ntp"))
EXAMPLES = Path(__file__).parents[1] / "examples"


def wall_seconds(*args: object, runs: int = 1) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run([NTP, *map(str, args)], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def padded_problem(megabytes: int) -> str:
    """A three-line theorem among unrelated axioms."""
    line = "fof(pad{0}, axiom, ![X,Y]: ((p{1}(X) & r{2}(X,f{1}(Y))) => ?[Z]: q{2}(g(X,Y),Z))).\n"
    count = megabytes * 10**6 // len(line.format(10**5, 997, 991))
    padding = "".join(line.format(i, i % 997, i % 991) for i in range(count))
    return padding + (EXAMPLES / "socrates.p").read_text()


def main() -> None:
    guided = EXAMPLES / "sets/union_of_power.p"
    print(f"--help: {wall_seconds('--help', runs=5):.2f} s")
    print(f"easy problem: {wall_seconds('prove', EXAMPLES / 'socrates.p', runs=5):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        seconds = wall_seconds("prove", guided, "--mode=hybrid", "--proofs", folder)
        print(f"guided problem: {seconds:.2f} s")
        print(f"its check: {wall_seconds('check', guided, f'{folder}/{guided.stem}.proof'):.2f} s")
        for megabytes in map(int, sys.argv[1:] or (1, 10)):
            path, text = Path(folder) / "large.p", padded_problem(megabytes)
            path.write_text(text)
            start = time.process_time()
            count = sum(1 for _ in parse(text))
            reading = time.process_time() - start
            proving = wall_seconds("prove", path, "--time=600")
            print(f"{megabytes} MB, {count} formulas: read {reading:.2f} s, proved {proving:.1f} s")


if __name__ == "__main__":
    main()
