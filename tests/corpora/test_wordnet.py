import shutil

import pytest

from ntp_tf.corpora import wordnet
from ntp_tf.errors import SetupError

LINE = 100  # every line of data.noun is this long, so that offsets are easy to write


@pytest.fixture
def database(tmp_path, monkeypatch):
    """Four senses in WordNet's file format."""
    folder = tmp_path / "nltk data" / "corpora" / "wordnet"
    folder.mkdir(parents=True)
    for part in ("adj", "adv", "noun", "verb"):
        for name in (f"data.{part}", f"index.{part}", f"{part}.exc"):
            (folder / name).touch()
    synsets = [
        "01 animal 0 000 | a creature",
        "02 dog 0 Hound 0 002 @ 00000000 n 0000 %p 00000200 n 0000 | a pet",
        "01 paw 0 000 | a foot",
        "01 Lassie 0 001 @i 00000100 n 0000 | a famous dog",
    ]
    lines = [f"{LINE * n:08} 05 n {text}".ljust(LINE - 1) + "\n" for n, text in enumerate(synsets)]
    (folder / "data.noun").write_text("".join(lines))
    words = {"animal": 0, "dog": 1, "hound": 1, "lassie": 3, "paw": 2}
    index = [f"{word} n 1 0 1 0 {LINE * n:08}\n" for word, n in words.items()]
    (folder / "index.noun").write_text("".join(index))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    return folder


def test_reads_kinds_parts_and_synonyms_but_no_instances(database):
    nouns = wordnet.read_nouns(database)
    assert nouns.hypernyms == {"dog.n.01": ("animal.n.01",)}
    assert nouns.parts == {"dog.n.01": ("paw.n.01",)}
    assert nouns.senses["hound"] == ("dog.n.01",)
    assert nouns.glosses["lassie.n.01"] == "a famous dog"


def test_finds_and_reads_the_zip_that_nltk_downloads(database, monkeypatch):
    expected = wordnet.read_nouns(database)
    shutil.make_archive(str(database), "zip", database.parent, "wordnet")
    shutil.rmtree(database)
    monkeypatch.setattr(wordnet, "DEBIAN", database)
    monkeypatch.setenv("NLTK_DATA", str(database.parents[1]))
    assert wordnet.load_nouns() == expected


def test_the_cache_is_used_until_it_is_damaged_or_stale(database, tmp_path):
    first = wordnet.load_nouns(database)
    [cache] = (tmp_path / "cache" / "ntp-tf").iterdir()
    cache.write_bytes(cache.read_bytes().replace(b"a pet", b"a cub"))
    assert wordnet.load_nouns(database).glosses["dog.n.01"] == "a cub"
    cache.write_bytes(cache.read_bytes()[:20])
    assert wordnet.load_nouns(database) == first
    data = database / "data.noun"
    data.write_text(data.read_text().replace("a famous dog", "a famous collie"))
    assert wordnet.load_nouns(database).glosses["lassie.n.01"] == "a famous collie"


def test_works_without_a_writable_cache(database, tmp_path):
    (tmp_path / "cache").touch()
    assert "dog" in wordnet.load_nouns(database).senses


def test_a_missing_or_damaged_database_is_a_setup_error(database, tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(SetupError, match="wordnet-base"):
        wordnet.load_nouns()
    (database / "data.noun").write_text("not wordnet\n")
    with pytest.raises(SetupError, match="not a readable WordNet"):
        wordnet.load_nouns(database)
