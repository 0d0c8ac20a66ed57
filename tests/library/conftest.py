import pytest

from ntp_tf.corpora.corpus import open_corpus
from ntp_tf.library.sources import from_corpus
from tests import miniature


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return open_corpus(miniature.mptp2078(tmp_path_factory.mktemp("mptp")))


@pytest.fixture(scope="session")
def library(corpus):
    return from_corpus(corpus)
