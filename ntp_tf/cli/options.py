"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ntp_tf.inference.models import ModelLocation

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that say where models are; `command` receives one `models` argument."""

    @click.option(
        "--models",
        "folder",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="A folder of NAME/VERSION SavedModels. Default: the shipped ones.",
    )
    @functools.wraps(command)
    def located(*args: Any, folder: Path | None, **kwargs: Any) -> Any:
        return command(*args, models=ModelLocation(folder), **kwargs)

    return located
