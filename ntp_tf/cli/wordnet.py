"""`ntp wordnet`: prove statements about kinds and parts."""

import functools
from pathlib import Path

import click
import msgspec

from ntp_tf.cli.options import json_option, model_options
from ntp_tf.errors import InputError
from ntp_tf.inference.models import ModelLocation
from ntp_tf.logic.szs import Status


@click.group("wordnet", epilog='Example: ntp wordnet prove "hypo(poodle, canine)"')
def command() -> None:
    """Prove statements about WordNet's nouns, or about your own facts."""


@command.command(epilog='Example: ntp wordnet prove "hypo(poodle, canine)" "partOf(paw, lion)"')
@click.argument("statements", metavar="STATEMENT...", nargs=-1, required=True)
@click.option(
    "--axioms",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Use these facts instead of WordNet's: one a line, like hypo(a, b).",
)
@click.option("--tptp", is_flag=True, help="Print the problem in TPTP instead of proving it.")
@json_option
@model_options
def prove(
    statements: tuple[str, ...],
    axioms: Path | None,
    tptp: bool,
    as_json: bool,
    models: ModelLocation,
) -> None:
    """Prove each STATEMENT, and print the axioms and lemmas of its proof.

    \b
    hypo(x, y)    x is a kind of y
    hyper(x, y)   y is a kind of x
    partOf(x, y)  x is part of y

    x and y are plain words in any letter case, or senses such as dog.n.01.
    """
    from ntp_tf.corpora.wordnet import load_nouns
    from ntp_tf.wordnet import prover, report
    from ntp_tf.wordnet.axioms import parse_fact, read_axioms
    from ntp_tf.wordnet.theory import Theory

    if tptp and (as_json or len(statements) > 1):
        raise click.UsageError("--tptp takes one statement, and no --json")
    if axioms:
        theory = Theory.of_list(read_axioms(axioms), str(axioms))
    else:
        theory = Theory.of_wordnet(load_nouns())
    if tptp:
        click.echo("\n".join(report.as_tptp(prover.read(parse_fact(statements[0]), theory))))
        return

    open_model = functools.cache(functools.partial(models.open, "wordnet"))
    worst = 0
    for text in statements:
        try:
            statement = parse_fact(text)
            answer = prover.prove(statement, theory, open_model)
        except InputError as error:
            click.echo(f"ntp: {error}", err=True)
            record = {"status": Status.INPUT_ERROR, "proof": [], "scored": 0, "error": str(error)}
            worst = max(worst, error.exit_status)
        else:
            record = report.as_record(statement, answer, theory)
            worst = max(worst, answer.status.exit_status)
            if not as_json:
                click.echo("\n".join(report.as_text(statement, answer, theory)))
        if as_json:
            click.echo(msgspec.json.encode({"statement": text, **record}))
    click.get_current_context().exit(worst)
