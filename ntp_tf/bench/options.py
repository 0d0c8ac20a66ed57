"""A system as the user writes it after `-s`: `NAME[,KEY=VALUE]...`."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from ntp_tf.bench.peers.portfolios import PEERS
from ntp_tf.errors import InputError
from ntp_tf.prover.settings import Mode

COLD = "cold"


class SystemOptions(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    time: Annotated[float, Meta(gt=0)] | None = None
    sample: Annotated[int, Meta(ge=1)] | None = None  # only the first so many problems
    networks: bool = True  # false: clause size and retrieval signals, in the same search
    steering: bool = True  # false: the premise model's scores do not reach Z3's search
    library: bool = True
    models: str | None = None
    selector: str | None = None

    @classmethod
    def parse(cls, text: str) -> "SystemOptions":
        name, *options = text.split(",")
        if name not in (names := (*PEERS, *Mode, COLD)):
            raise InputError(f"no system {name!r}; there are {', '.join(names)}")
        fields = dict(option.partition("=")[::2] for option in options)
        try:
            return msgspec.convert({**fields, "name": name}, cls, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"system {text!r}: {error}") from None

    @property
    def is_peer(self) -> bool:
        return self.name in PEERS
