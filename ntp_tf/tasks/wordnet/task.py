"""The WordNet models as a pipeline task. Its gate is the share of valid proofs."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, override

import tensorflow as tf
from msgspec import Meta

from ntp_tf.inference.models import ModelLocation
from ntp_tf.tasks.wordnet.examples import write_examples
from ntp_tf.tasks.wordnet.gate import WordnetGate, count_proved
from ntp_tf.tasks.wordnet.goals import Constants, Setting
from ntp_tf.tasks.wordnet.networks.presets import PRESETS, WordnetPreset
from ntp_tf.tasks.wordnet.records import whole_list
from ntp_tf.training.config import Count, Data, Positive
from ntp_tf.training.preset import Features, Vocabularies
from ntp_tf.training.task import Task, Transformed

_SINGLE = "shape {} presence { min_fraction: 1 }"
_SCHEMA = f"""
feature {{ name: "goal" type: BYTES {_SINGLE} }}
feature {{ name: "proof" type: BYTES {_SINGLE} }}
feature {{ name: "positions" type: INT presence {{ min_fraction: 1 }} value_count {{ min: 3 }} }}
feature {{ name: "steps" type: INT {_SINGLE} int_domain {{ min: 2 }} }}
feature {{ name: "axioms" type: BYTES {_SINGLE} }}
feature {{ name: "listed" type: BYTES {_SINGLE} }}
"""


class WordnetData(Data, frozen=True):
    """The options of `ntp data build wordnet`."""

    setting: Literal["paper", "unseen", "nouns"] = "nouns"
    goals: Positive | None = None
    steps: Annotated[int, Meta(ge=2)] | None = None
    facts: Positive | None = None
    seed: Count = 0
    constants: Constants = "senses"


class WordnetTask(Task[WordnetData, WordnetPreset, WordnetGate]):
    presets = PRESETS
    data_type = WordnetData
    gate_type = WordnetGate
    schema = _SCHEMA  # with no `part_key`, since a split's records share one list of axioms
    metric = "MeanPrediction"
    label = "steps"  # unused, but without a label TFMA takes the mean prediction to be 0
    slices = ("steps",)
    baseline = "the gate asks for"

    @override
    def generate(self, data: WordnetData, out: str, beam_args: Sequence[str]) -> None:
        sizes = {"goals": data.goals, "steps": data.steps, "facts": data.facts}
        setting = Setting.named(data.setting, seed=data.seed, constants=data.constants, **sizes)
        write_examples(setting, out, beam_args)

    @override
    def preprocess(self, inputs: Features, preset: WordnetPreset) -> Features:
        import tensorflow_transform as tft

        if preset.reads_names:
            tft.vocabulary(tf.strings.split(inputs["listed"], "\n").values, vocab_filename="listed")
        return {"steps": inputs["steps"]}

    @override
    def vocabularies(self, transform: Transformed, preset: WordnetPreset) -> Vocabularies:
        if not preset.reads_names:
            return {}
        return preset.vocabularies(whole_list(transform.vocabulary_by_name("listed")))

    @override
    def prove(
        self, models: ModelLocation | None, gate: WordnetGate, search: Mapping[str, Any], valid: str
    ) -> int:
        return count_proved(gate, models, valid)
