import pytest

from ntp_tf.inference.guide import ModelGuide
from ntp_tf.logic.checker import check_proof
from ntp_tf.logic.problem import ProblemReader
from ntp_tf.prover.prover import Prover
from ntp_tf.prover.settings import Mode, Settings


@pytest.fixture(scope="session")
def prove():
    """Proves TPTP text with real E and no network, and checks any proof."""

    def run(text, mode=Mode.E, *, scorer=None, settings=None, **options):
        class Guide(ModelGuide):
            def clause_scorer(self, budget, axioms):
                return scorer or super().clause_scorer(budget, axioms)

        guide = Guide(None, search=settings or Settings())
        result = Prover(guide, mode, **{"seconds": 20, **options}).prove_text(text)
        assert bool(result.steps) == result.status.proved
        if result.steps:
            assert check_proof(ProblemReader().parse(text, "p"), result.steps).failures == []
        return result

    return run
