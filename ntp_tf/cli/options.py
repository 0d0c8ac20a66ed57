"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, override

import click

from ntp_tf.inference.models import ModelLocation
from ntp_tf.prover.prover import DEFAULT_SECONDS
from ntp_tf.prover.settings import Mode

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), default=1, help="Problems to prove at once."
)
selector_option = click.option(
    "--selector",
    default="model",
    show_default=True,
    metavar="NAME[+NAME...]",
    help="What ranks premises: model, signals (retrieval alone), knn, latest or a models folder. "
    "Several joined by + take turns.",
)
folder_option = click.option(
    "--models",
    "folder",
    type=EXISTING_FOLDER,
    help="A folder of NAME/VERSION SavedModels. Default: the shipped ones.",
)


class BeamCommand(click.Command):
    """Passes the words after `--` to its function as `beam_args`."""

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:end])
        ctx.params["beam_args"] = tuple(args[end + 1 :])
        return rest

    @override
    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- BEAM_OPTION...]"]


def stacked(*options: Decorator) -> Decorator:
    """One decorator for several options, which `--help` lists in this order."""
    return lambda command: functools.reduce(lambda f, add: add(f), reversed(options), command)


search_options = stacked(
    click.option(
        "--time",
        "--cpu-limit",
        "seconds",
        type=click.FloatRange(min=0, min_open=True),
        default=DEFAULT_SECONDS,
        show_default=True,
        help="CPU seconds for each problem.",
    ),
    click.option(
        "--mode",
        type=click.Choice([mode.value for mode in Mode]),
        default=Mode.AUTO.value,
        show_default=True,
        help="The best schedule, E alone, or one kind of guidance.",
    ),
    click.option(
        "--library",
        type=EXISTING_FOLDER,
        help="Also use this library's facts.",
    ),
)


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that say where models are; `command` receives one `models` argument."""

    @folder_option
    @click.option(
        "--server",
        metavar="ADDRESS",
        help="Use the models of TF Serving or `ntp serve`: HOST:PORT for gRPC, http://HOST:PORT "
        "for REST, grpcs:// or https:// for TLS.",
    )
    @click.option("--server-ca", type=EXISTING_FILE, help="Trust this PEM certificate for TLS.")
    @click.option(
        "--model-version",
        "pins",
        multiple=True,
        metavar="[NAME=]VERSION",
        help="A version number or label, for one model or for all. Default: the newest.",
    )
    @functools.wraps(command)
    def located(
        *args: Any,
        folder: Path | None,
        server: str | None,
        server_ca: Path | None,
        pins: tuple[str, ...],
        **kwargs: Any,
    ) -> Any:
        models = ModelLocation(folder, server, pins, server_ca)
        models.check()
        return command(*args, models=models, **kwargs)

    return located
