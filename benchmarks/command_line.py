"""CPU time and peak memory of every command and Python entry point, at two sizes of input.

python benchmarks/command_line.py [--only PATTERN] [--training] [--megabytes 10]
"""

import contextlib
import json
import re
import shlex
import sys
import tempfile
from pathlib import Path
from subprocess import CalledProcessError
from typing import NamedTuple

import click
from processes import Cost, cost_of, ntp_serve

ROOT = Path(__file__).resolve().parents[1]
SOCRATES = (ROOT / "examples/socrates.p").read_text()
SETS = ROOT / "pipelines/sets"
SCALES = (1, 10)


class Case(NamedTuple):
    """In `command`, `{N}` stands for N times the scale. Later cases use what earlier ones made."""

    name: str
    usual: str
    command: str  # for ntp, or else Python


CASES = (
    Case("--help", "", "--help"),
    Case("doctor", "", "doctor"),
    Case("prove", "1 easy problem", "prove easy"),
    Case("prove --mode hybrid", "1 easy problem", "prove easy --mode hybrid"),
    Case("prove --server", "1 easy problem", "prove easy --mode hybrid --server SERVER"),
    Case("prove", "{MB} MB of axioms", "prove large.p --time 600"),
    Case("prove", "{MB}00 kB of typed axioms", "prove typed.p --time 600"),
    Case("prove", "a term 500 deep", "prove deep.p"),
    Case("prove --html", "a chain of 100 axioms", "prove chain.p --mode e --proofs . --html page"),
    Case("check", "its proof", "check chain.p chain.proof"),
    Case("rank", "{MB} MB of axioms", "rank large.p"),
    Case("library build", "{MB} MB of axioms", "library build large.p --out lib"),
    Case("library add", "8 facts, to that library", "library add lib sets/sets.ax"),
    Case("prove --library", "that library", "prove goal.p --library lib"),
    Case("wordnet prove", "1,000 facts", "wordnet prove hypo(w500,w0) --axioms facts.txt"),
    Case("score clauses", "10,000 clauses", "score clauses clauses.jsonl --out scored"),
    Case("score premises", "30 problems", "score premises sets --out ranked"),
    Case("data sweep", "30 problems", "data sweep sets --mode e --clauses 100 --out swept"),
    Case("data build clauses", "30 problems", "data build clauses sets --clauses 100 --out c"),
    Case(
        "data build premises",
        "30 problems",
        "data build premises --source sets --proofs proofs.txt --out p",
    ),
    Case("data build wordnet", "200 goals", "data build wordnet --goals {200} --out w"),
    Case("bench", "1 easy problem", "bench tptp --corpus easy --split all -s e --out b"),
    Case("ntp_tf.prove", "10 easy problems", "for _ in range({10}): ntp_tf.prove('easy/0.p')"),
    Case("ntp_tf.check", "that chain's proof", "assert ntp_tf.check('chain.p', 'chain.proof').ok"),
    Case("ntp_tf.rank", "3 goals", "for _ in range({3}): ntp_tf.rank('goal.p', library='lib')"),
    Case("ntp_tf.score", "10,000 clauses", "ntp_tf.score('(~p(a))', ['~p(X1)|q(X1)'] * {10000})"),
)
TRAINING = Case(
    "pipeline run",
    "300 steps",
    f"pipeline run {shlex.quote(str(ROOT / 'pipelines/clauses_smoke.toml'))} --root trained "
    "--set train.steps={300}",
)


def padding(size: int) -> str:
    """About `size` bytes of axioms that no theorem here needs."""
    line = "fof(pad{0}, axiom, ![X,Y]: ((p{1}(X) & r{2}(X,f{1}(Y))) => ?[Z]: q{2}(g(X,Y),Z))).\n"
    count = size // len(line.format(10**5, 997, 991))
    return "".join(line.format(i, i % 997, i % 991) for i in range(count))


def write_inputs(scale: int, megabytes: int) -> None:
    size, depth, length = scale * megabytes * 10**6, 500 * scale, 100 * scale
    links = (f"fof(a{i}, axiom, ![X]: (p{i}(X) => p{i + 1}(X)))." for i in range(length))
    clauses = ({"conjecture": "(~p(a))", "clause": f"q{i}(X1)"} for i in range(10_000 * scale))
    term = "f(" * depth + "a" + ")" * depth
    texts = {
        **{f"easy/{i}.p": SOCRATES for i in range(scale)},
        "large.p": padding(size) + SOCRATES,
        "typed.p": (padding(size // 10) + SOCRATES).replace("fof(", "tff("),
        "goal.p": SOCRATES.splitlines()[-1],
        "deep.p": f"fof(a, axiom, ![X]: p(X)). fof(c, conjecture, p({term})).",
        "chain.p": f"fof(s, axiom, p0(a)). fof(c, conjecture, p{length}(a)). {' '.join(links)}",
        "facts.txt": "\n".join(f"hypo(w{i}, w{i // 4})" for i in range(1, 1000 * scale)),
        "clauses.jsonl": "\n".join(map(json.dumps, clauses)),
        "sets/sets.ax": (SETS / "sets.ax").read_text(),
        "proofs.txt": "",
    }
    for copy in range(scale):  # each copy has goals of its own, or it would be left out as twins
        prefix = "x" * copy
        for problem in SETS.glob("*.p"):
            text = problem.read_text().replace("conjecture, ", f"conjecture, unused{copy} | ")
            texts[f"sets/{prefix}{problem.name}"] = text
        known = (ROOT / "pipelines/sets_proofs.txt").read_text()
        texts["proofs.txt"] += known.replace("\nthm", f"\n{prefix}thm")
    for name, text in texts.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def measure(case: Case, scale: int) -> Cost:
    command = re.sub(r"\{(\d+)\}", lambda number: str(scale * int(number[1])), case.command)
    if "ntp_tf." in command:
        return cost_of("-c", f"import ntp_tf\n{command}", program=[sys.executable])
    with ntp_serve(None) if "SERVER" in command else contextlib.nullcontext() as server:
        words = shlex.split(command.replace("SERVER", server.grpc if server else ""))
        return cost_of(*words)


@click.command()
@click.option("--only", default="", help="A regular expression for the commands to time.")
@click.option("--training", is_flag=True, help="Also time the pipeline, which takes minutes.")
@click.option("--megabytes", default=1, help="The usual size of the large problem.")
def main(only: str, training: bool, megabytes: int) -> None:
    cases = [case for case in (*CASES, *[TRAINING] * training) if re.search(only, case.command)]
    click.echo("| command | usual input | CPU s | MB | CPU s at ten times | MB |")
    click.echo("|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for scale in SCALES:
            Path(scratch, str(scale)).mkdir()
            with contextlib.chdir(Path(scratch, str(scale))):
                write_inputs(scale, megabytes)
        for case in cases:
            name = case.name if case.name.startswith("ntp_tf") else f"ntp {case.name}"
            cells = [f"`{name}`", case.usual.format(MB=megabytes)]
            for scale in SCALES if case.usual else SCALES[:1]:
                try:
                    with contextlib.chdir(Path(scratch, str(scale))):
                        cost = measure(case, scale)
                    cells += [f"{cost.cpu:.2f}", f"{cost.peak_mb:,.0f}"]
                except CalledProcessError as error:
                    cells += [f"FAILED with {error.returncode}", ""]
            click.echo(f"| {' | '.join([*cells, '', ''][:6])} |")


if __name__ == "__main__":
    main()
