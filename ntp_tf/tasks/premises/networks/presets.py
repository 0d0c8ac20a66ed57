"""The premise selectors by name: ours, and the two stages of DeepMath."""

from msgspec.structs import replace

from ntp_tf.tasks.premises.networks.deepmath import DeepMathPreset
from ntp_tf.tasks.premises.networks.reranker import RerankerPreset
from ntp_tf.tasks.premises.networks.towers import SelectorPreset

_STAGE_1 = DeepMathPreset()
_STAGE_1_SMALL = DeepMathPreset(length=384, embedding=24, widths=(32, 64, 128), hidden=256)
PRESETS: dict[str, SelectorPreset] = {
    "reranker": RerankerPreset(),
    "reranker-small": RerankerPreset(
        embedding=16, widths=(24,), hidden=24, premises=128, units=24, rounds=2
    ),
    "deepmath-1": _STAGE_1,
    "deepmath-2": replace(
        _STAGE_1, unit="tokens", length=256, embedding=1024, frozen_embedding=True
    ),
    "deepmath-1-small": _STAGE_1_SMALL,
    "deepmath-2-small": replace(
        _STAGE_1_SMALL,
        unit="tokens",
        length=128,
        embedding=128,
        frozen_embedding=True,
        widths=(64, 128, 128),
    ),
}
