"""A learned theorem prover: E does the inferences, networks choose what it works on."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ntp_tf.api import Mode, Result, Status, check, open_prover, prove, rank, score

__all__ = ["Mode", "Result", "Status", "check", "open_prover", "prove", "rank", "score"]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that importing one subpackage stays cheap."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("ntp_tf.api"), name)
