"""Coverage-guided fuzzing: python -m tests.fuzz.run TARGET [SECONDS].

It needs `pip install atheris`. A failing input is written to findings/, where `test_findings.py`
replays it from then on.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ntp_tf", "tomllib"]):
    from tests.fuzz.targets import TARGETS


def main(name, seconds="60"):
    target = {target.__name__: target for target in TARGETS}[name]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(TARGETS[target]):
            target(seed)  # lazy imports would otherwise count as a hang
            Path(corpus, str(number)).write_bytes(seed)
        findings = Path(__file__).with_name("findings") / f"{name}-"
        flags = [f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={findings}"]
        atheris.Setup([name, corpus, "-max_len=1024", *flags], target)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
