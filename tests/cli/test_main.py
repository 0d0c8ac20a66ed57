import subprocess
import sys

import click
import pytest

from ntp_tf.cli.main import ntp as group


def commands(command, words=()):
    yield words
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*words, name))


@pytest.mark.parametrize("words", list(commands(group)), ids=" ".join)
def test_help_has_an_example_and_imports_nothing_heavy(words):
    command = [sys.executable, "-X", "importtime", "-m", "ntp_tf", *words, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Example" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"tensorflow", "apache_beam", "scipy", "nltk"}


def test_doctor_names_what_is_missing(ntp, tmp_path):
    assert ntp("doctor").returncode == 0
    done = ntp("doctor", env={"PATH": str(tmp_path)})
    assert done.returncode == 3
    assert "apt-get install eprover" in done.stdout
