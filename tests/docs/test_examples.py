"""The manual's examples run as written, and its links lead somewhere."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Blocks without a language need a corpus, a cluster or much time.
BLOCK = re.compile(r"^```(sh|python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def examples(page):
    """Each block as shell commands. `make` is what runs these tests."""
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            yield f"python - <<'END'\n{code}END"
        elif language == "console":
            yield "\n".join(re.findall(r"^\$ (?:\.venv/bin/)?(.*)", code, re.MULTILINE))
        elif not code.startswith("make "):
            yield code


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_examples_run(page, tmp_path):
    """A page's blocks share one shell, so that a later one can use what an earlier one made."""
    for folder in ("examples", "pipelines"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with (tmp_path / "log").open("w+") as log:
        shell = subprocess.Popen(
            ["sh", "-exc", "\n".join(examples(page))],
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            stdout=log,
            stderr=log,
            process_group=0,
        )
        try:
            shell.wait(900)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)  # a server in the background
    printed = (tmp_path / "log").read_text()
    assert shell.returncode == 0, printed
    for shown in re.findall(r"^% SZS status .*", page.read_text(), re.MULTILINE):
        assert shown in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
