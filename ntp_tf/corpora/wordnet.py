"""WordNet's nouns, read through NLTK once and from a cache after that."""

import contextlib
import hashlib
import io
import logging
import os
import warnings
from pathlib import Path
from typing import Any

import msgspec

from ntp_tf.errors import SetupError
from ntp_tf.files import staged

CACHE_FORMAT = 1
DEBIAN = Path("/usr/share/wordnet")

_log = logging.getLogger(__name__)


class Nouns(msgspec.Struct, frozen=True, gc=False):
    """Senses have NLTK's names, such as `dog.n.01`. Links to instances are left out."""

    glosses: dict[str, str]  # of every sense
    senses: dict[str, tuple[str, ...]]  # of a lower-case word, commonest first
    hypernyms: dict[str, tuple[str, ...]]  # what a sense is directly a kind of
    parts: dict[str, tuple[str, ...]]  # the direct parts of a sense


def find_wordnet() -> Path:
    """The database folder, or NLTK's zip of it. `WNSEARCHDIR` is WordNet's own variable."""
    if chosen := os.environ.get("WNSEARCHDIR"):
        candidates = [Path(chosen)]
    else:
        roots = [*os.environ.get("NLTK_DATA", "").split(os.pathsep), f"{Path.home()}/nltk_data"]
        names = ("wordnet", "wordnet.zip")
        candidates = [DEBIAN, *(Path(r, "corpora", name) for r in roots if r for name in names)]
    for candidate in candidates:
        if _noun_file(candidate).is_file():
            return candidate.resolve()
    raise SetupError(
        f"no WordNet in {', '.join(map(str, candidates))}; install Debian's wordnet-base, "
        "run `python -m nltk.downloader wordnet`, or set WNSEARCHDIR to the folder of data.noun"
    )


def load_nouns(location: Path | None = None) -> Nouns:
    """The nouns at `location`. Reading them through NLTK takes seconds, hence the cache."""
    location = location or find_wordnet()
    cache = _cache_file(location)
    with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.msgpack.decode(cache.read_bytes(), type=Nouns)
    _log.warning("Reading WordNet from %s; later runs use %s", location, cache)
    nouns = read_nouns(location)
    with contextlib.suppress(OSError), staged(cache) as path:  # a read-only home is only slower
        path.write_bytes(msgspec.msgpack.encode(nouns))
    return nouns


def read_nouns(location: Path) -> Nouns:
    try:
        reader = _reader(location)
        synsets = list(reader.all_synsets("n"))

        def related(relation: str) -> dict[str, tuple[str, ...]]:
            found = {synset.name(): getattr(synset, relation)() for synset in synsets}
            return {
                name: tuple(sorted(other.name() for other in others))
                for name, others in found.items()
                if others
            }

        return Nouns(
            glosses={synset.name(): synset.definition() for synset in synsets},
            # `synsets(word)` would add the senses of base forms: `glass` for `glasses`.
            senses={
                word: tuple(dict.fromkeys(x.synset().name() for x in reader.lemmas(word, "n")))
                for word in reader.all_lemma_names("n")
            },
            hypernyms=related("hypernyms"),
            parts=related("part_meronyms"),
        )
    except Exception as error:  # NLTK reports damage through many unrelated types
        raise SetupError(f"{location} is not a readable WordNet database: {error!r}") from error


def _reader(location: Path) -> Any:
    import nltk  # over a second, which a cached run must not pay
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        def open(self, file: str) -> Any:
            # Debian lacks this table. It only names the lexicographers' files, which we ignore.
            if file == "lexnames":
                return io.StringIO("".join(f"{number} unnamed 0\n" for number in range(45)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the mapping to other languages' wordnets, which needs a download."""

    zipped = location.suffix == ".zip"
    nltk.data.path.append(str(location.parent if zipped else location))  # NLTK reads only there
    with warnings.catch_warnings(action="ignore"):  # that other languages are unavailable
        return Reader(f"{location}/wordnet/" if zipped else str(location), omw_reader=None)


def _noun_file(location: Path) -> Path:
    return location if location.suffix == ".zip" else location / "data.noun"


def _cache_file(location: Path) -> Path:
    status = _noun_file(location).stat()
    key = hashlib.sha256(f"{location} {status.st_size} {status.st_mtime_ns}".encode()).hexdigest()
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home / "ntp-tf" / f"wordnet-{CACHE_FORMAT}-{key[:16]}.msgpack"
