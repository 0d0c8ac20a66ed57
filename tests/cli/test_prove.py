import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import ntp_tf
from tests.formulas import ENDLESS

INPUTS = Path(__file__).parents[1] / "inputs"
with (INPUTS / "expected.tsv").open() as table:
    EXPECTED = {row["file"]: row["accepted"] for row in csv.DictReader(table, delimiter="\t")}


@pytest.mark.parametrize(
    ("name", "mode"),
    # Only cvc5 knows arithmetic.
    [(n, m) for n in EXPECTED for m in (["auto", "instances"] if "arith" in n else ntp_tf.Mode)],
)
def test_awkward_inputs(name, mode):
    result = ntp_tf.prove(INPUTS / name, mode=mode)
    assert result.status == EXPECTED[name]
    if result.status.proved:
        assert ntp_tf.check(INPUTS / name, result.proof).ok


def test_a_folder_as_json_goes_on_past_bad_problems(ntp):
    done = ntp("prove", INPUTS, "missing.p", "--json", "--mode", "instances", "--jobs", 2)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    statuses = {line["problem"].removeprefix(f"{INPUTS}/"): line["status"] for line in lines}
    assert statuses == EXPECTED | {"missing.p": "InputError"}
    assert all({"cpu_s", "scored", "premises"} <= line.keys() for line in lines)
    assert "unquoted_hyphen.p:2:26" in done.stderr
    assert "includes form a cycle" in done.stderr
    assert done.returncode == 2


def test_networks_guide_quietly_and_the_proofs_check(ntp, examples, tmp_path):
    problems = examples / "socrates.p", examples / "sets/union_of_power.p"
    done = ntp("prove", *problems, "--mode=hybrid", "--json", "--proofs", tmp_path, "--time=30")
    assert (done.returncode, done.stderr) == (0, "")
    for line in map(json.loads, done.stdout.splitlines()):
        assert (line["method"], line["scored"] > 0) == ("hybrid", True)
        assert ntp_tf.check(Path(line["problem"]), tmp_path / f"{line['name']}.proof").ok


def test_an_easy_problem_does_not_load_tensorflow(examples):
    script = "import sys, ntp_tf; print(ntp_tf.prove(sys.argv[1]).status, 'numpy' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, examples / "socrates.p"])
    assert printed == b"Theorem False\n"


def test_nor_does_an_easy_theorem_among_many_axioms(tmp_path):
    axioms = "".join(f"fof(a{i}, axiom, ![X]: (p{i}(X) => q{i}(X)))." for i in range(500))
    (tmp_path / "many.p").write_text(axioms + "fof(c, conjecture, p7(a) => q7(a)).")
    script = "import sys, ntp_tf; print(ntp_tf.prove(sys.argv[1]).status, 'keras' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "many.p"])
    assert printed == b"Theorem False\n"


def test_printed_output_is_a_proof_that_checks(ntp, examples, tmp_path):
    problem, proof = examples / "socrates.p", tmp_path / "my proof"
    done = ntp("prove", "-", input=problem.read_text())
    assert done.stdout.startswith("% SZS status Theorem for stdin\n")
    proof.write_text(done.stdout)
    checked = ntp("check", problem, proof)
    assert checked.returncode == 0
    assert "3 input, 1 negated conjecture" in checked.stdout
    proof.write_text(done.stdout.replace("axiom, man(socrates)", "axiom, mortal(socrates)"))
    assert ntp("check", problem, proof).returncode == 1


def test_exit_statuses(ntp, examples, tmp_path):
    assert ntp("prove", "-", "--time", 0.1, "--mode", "e", input=ENDLESS).returncode == 1
    refused = ntp("prove", "-", input="fof(a, axiom, $less(1, 2)).")
    assert (refused.returncode, refused.stdout) == (2, "% SZS status Inappropriate for stdin\n")
    assert "$less" in refused.stderr
    assert ntp("prove", examples / "socrates.p", env={"PATH": str(tmp_path)}).returncode == 3


def test_a_script_written_for_eprover(ntp, examples):
    flags = "--auto -sp --tstp-format --cpu-limit=10 --memory-limit=2048"
    done = ntp("prove", *flags.split(), examples / "socrates.p")
    assert (done.returncode, "SZS status Theorem" in done.stdout) == (0, True)


def test_a_file_name_that_is_not_utf8(ntp, examples, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.p")
    path.write_text((examples / "socrates.p").read_text())
    assert json.loads(ntp("prove", tmp_path, "--json").stdout)["problem"] == str(path)


def test_two_problems_may_not_share_a_proof_file(ntp, examples, tmp_path):
    (tmp_path / "socrates.p").write_text("fof(a, conjecture, $true).")
    done = ntp("prove", examples / "socrates.p", tmp_path, "--proofs", tmp_path)
    assert done.returncode == 2
    assert "same proof file" in done.stderr


def is_running(process, program):
    with suppress(psutil.Error):
        return any(word.endswith(program) for word in process.cmdline())
    return False


@pytest.mark.parametrize(
    ("number", "jobs", "mode", "program"),
    [
        *((n, jobs, "e", "/eprover") for n in (signal.SIGINT, signal.SIGTERM) for jobs in (1, 2)),
        (signal.SIGTERM, 1, "instances", "/smt/child.py"),
    ],
)
def test_a_signal_leaves_no_solver_behind(tmp_path, number, jobs, mode, program):
    for name in "abc":
        (tmp_path / f"{name}.p").write_text(ENDLESS)
    command = [sys.executable, "-m", "ntp_tf", "prove", tmp_path, f"--mode={mode}", "--time=60"]
    command.append(f"--jobs={jobs}")
    with subprocess.Popen(command) as prover:
        running = []
        while len(running) < jobs and prover.poll() is None:
            time.sleep(0.001)  # so the signal often comes while a solver is being started
            descendants = psutil.Process(prover.pid).children(recursive=True)
            running = [one for one in descendants if is_running(one, program)]
        prover.send_signal(number)
        assert prover.wait(50) == 128 + number
    assert not any(is_running(one, program) for one in running)
