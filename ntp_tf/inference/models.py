"""What every SavedModel offers, and where to find one, wherever it runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import msgspec

from ntp_tf.errors import SetupError

if TYPE_CHECKING:
    from numpy.typing import NDArray

SHIPPED = Path(__file__).parents[1] / "pretrained"
MODEL_FORMAT = 1
DESCRIBE = "describe"  # signature: `request` (any strings) -> `info` (ModelInfo as JSON, per row)


class ModelInfo(msgspec.Struct, frozen=True):
    """What a SavedModel says about itself, so that a remote client needs nothing else."""

    format: int
    task: str  # clauses, premises or wordnet
    preset: str
    digest: str  # of the weights and vocabulary
    settings: dict[str, Any] = {}  # how to search with it; each task defines the keys


def decode_info(encoded: bytes, origin: str) -> ModelInfo:
    info = msgspec.json.decode(encoded, type=ModelInfo)
    if info.format > MODEL_FORMAT:
        raise SetupError(
            f"{origin} has model format {info.format}, but this release reads up to "
            f"{MODEL_FORMAT}; upgrade ntp-tf"
        )
    return info


class Model(Protocol):
    """One version of one SavedModel."""

    @property
    def info(self) -> ModelInfo: ...

    def predict(
        self, signature: str, inputs: Mapping[str, Sequence[str] | NDArray[Any]]
    ) -> dict[str, NDArray[Any]]:
        """Run a signature. All inputs and outputs share their first dimension."""
        ...


@dataclass(frozen=True)
class ModelLocation:
    """Where models are. Picklable, so that each worker process opens its own."""

    folder: Path | None = None

    def open(self, name: str) -> Model:
        """Load the newest version of `name`; one that `folder` lacks is the shipped one."""
        from ntp_tf.inference.local import load  # imports TensorFlow

        return load(self.path(name))

    def path(self, name: str) -> Path:
        if self.folder and not any(self.folder.glob("*/*/saved_model.pb")):
            raise SetupError(f"{self.folder} holds no model: expected NAME/VERSION/saved_model.pb")
        for folder in (self.folder, SHIPPED):
            if folder and (found := versions(folder / name)):
                return found[-1]
        raise SetupError(f"no model named {name!r} in {self.folder or SHIPPED}")


def versions(model_folder: Path) -> list[Path]:
    """The version folders of one model, oldest first, as TF Serving finds them."""
    numbered = [path for path in model_folder.glob("*") if path.name.isdecimal()]
    return sorted(numbered, key=lambda path: int(path.name))
