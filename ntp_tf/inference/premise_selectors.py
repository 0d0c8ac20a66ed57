"""A premise selector as users name it: `model`, `signals`, `knn`, `latest`, a folder, or A+B."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ntp_tf.errors import InputError
from ntp_tf.inference.contract import Model
from ntp_tf.inference.models import ModelLocation, versions

if TYPE_CHECKING:
    from ntp_tf.library.retrieval.selectors import Selector

NAMES = ("model", "signals", "knn", "latest")


def selector_parts(name: str) -> list[str]:
    """The selectors that `name` joins. Checks that each exists, and loads nothing."""
    whole = name in NAMES or _has_model(name)
    parts = [name] if whole else list(dict.fromkeys(name.split("+")))
    for part in parts:
        if part not in NAMES and not _has_model(part):
            raise InputError(
                f"no selector {part!r}: write {', '.join(NAMES)} or a folder that holds "
                "premises/VERSION, or join several with +"
            )
    return parts


def open_selector(name: str, model: Model | None = None) -> Selector:
    """`model` is what the part of that name stands for. Default: the shipped one."""
    from ntp_tf.library.retrieval.network import NetworkSelector  # imports SciPy
    from ntp_tf.library.retrieval.selectors import BlendSelector, Latest, NearestNeighbours, Union

    def opened(part: str) -> Selector:
        if part == "model":
            return NetworkSelector(model or ModelLocation().open("premises"))
        if part == "latest":
            return Latest()
        if part in NAMES:
            return NearestNeighbours() if part == "knn" else BlendSelector()
        return NetworkSelector(ModelLocation(Path(part)).open("premises"))

    selectors = [opened(part) for part in selector_parts(name)]
    return Union(selectors) if len(selectors) > 1 else selectors[0]


def _has_model(folder: str) -> bool:
    return bool(folder and versions(Path(folder, "premises")))
