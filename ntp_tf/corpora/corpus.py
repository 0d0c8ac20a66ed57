"""Telling which corpus a path holds."""

from pathlib import Path

from ntp_tf.corpora.archives import folder_names, is_archive
from ntp_tf.corpora.mizar import MizarCorpus
from ntp_tf.corpora.mizar40 import Mizar40
from ntp_tf.corpora.mptp2078 import Mptp2078
from ntp_tf.corpora.problems import Corpus
from ntp_tf.corpora.tptp import TptpFolder
from ntp_tf.errors import InputError

_MARKERS: dict[str, type[MizarCorpus]] = {"bushy": Mptp2078, "nndata": Mizar40}


def open_corpus(path: Path) -> Corpus:
    """Open MPTP2078, Mizar40 or any TPTP problems, as a folder or a tar archive."""
    if not (path.is_dir() or is_archive(path)):
        cause = "is neither a folder nor a tar archive" if path.exists() else "does not exist"
        raise InputError(f"the corpus {path} {cause}")
    return open_mizar(path) or TptpFolder(path.resolve())


def open_mizar(path: Path) -> MizarCorpus | None:
    """The Mizar corpus at `path`, if it holds one."""
    if path.is_dir() or is_archive(path):
        for folder in folder_names(path):
            if folder in _MARKERS:
                return _MARKERS[folder](path.resolve())
    return None
