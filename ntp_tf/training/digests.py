"""Digests of code and data. TFX caches on a step's arguments, so these go among them."""

import ast
import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from ntp_tf.errors import InputError

# Changing how proofs are searched for must rerun the gate, but not the training.
PROVING = r"ntp_tf\.(prover|bench|jobs|api|inference|tasks\.\w+\.(gate|examples))\b"
# Nor may changing a network write the records again.
NETWORKS = r"ntp_tf\.(layers|tasks\.\w+\.(networks|signatures))\b"
_PACKAGE = Path(__file__).parents[1]


def code_digest(modules: Iterable[str], skip: str | None = None) -> str:
    """Of these modules and all of ours that they import, but for those that `skip` matches."""
    sources: dict[str, bytes] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        path = _PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
        ours = module.startswith(f"{_PACKAGE.name}.") and not (skip and re.match(skip, module))
        if ours and module not in sources and path.is_file():
            sources[module] = path.read_bytes()
            pending += _imports(sources[module])
    return hashlib.sha256(msgspec.msgpack.encode(sources, order="sorted")).hexdigest()


def data_digest(table: Any) -> str:
    """Of the content of every file or folder that a config table names."""
    digest = hashlib.sha256()
    for path in _paths(table):
        if not path.exists():
            raise InputError(f"{path} does not exist")
        for file in [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*"))):
            with file.open("rb") as content:
                digest.update(bytes(file.relative_to(path)))
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def _imports(source: bytes) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, msgspec.Struct):
        yield from _paths(msgspec.structs.astuple(value))
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _paths(item)
