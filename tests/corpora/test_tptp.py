import pytest

from ntp_tf.corpora.corpus import open_corpus
from ntp_tf.corpora.proofs import read_proofs
from ntp_tf.corpora.splits import SPLITS, sample_of, split_of
from ntp_tf.errors import InputError
from ntp_tf.logic.problem import ProblemReader
from tests.miniature import archive, write

STEMS = [f"ABC{number:03}+1" for number in range(40)]
TRAIN, VALID, TEST = (sample_of(STEMS, split) for split in SPLITS)


def folder(root, text):
    for number, stem in enumerate(STEMS):
        write(root / "Problems/ABC" / f"{stem}.p", text.format(number))
    return root


def test_goals_that_share_a_name_are_split_by_file_and_includes_start_at_the_top(tmp_path):
    root = folder(tmp_path / "tptp", "include('Axioms/a.ax'). fof(goal, conjecture, p(c{})).")
    write(root / "Axioms/a.ax", "fof(all, axiom, ![X]: p(X)).")
    write(root / f"Problems/ABC/{TEST[0].replace('+1', '-2')}.p", "cnf(a, axiom, q).")
    write(root / f"more/{VALID[0]}.p", "tff(a, type, typed: $o).")
    corpus = open_corpus(archive(root, ".tar.gz"))
    corpus.check_split()
    assert corpus.names("train") == TRAIN
    assert [len(corpus.problems(split)) for split in SPLITS[1:]] == [len(VALID) + 1, len(TEST) + 1]
    assert len(set(corpus.names("valid"))) == len(VALID) + 1
    assert corpus.problems("train")[0].read(ProblemReader()).axioms[0].name == "all"


def test_a_restated_conjecture_is_a_twin_but_a_bare_goal_is_not(tmp_path):
    root = folder(tmp_path, "fof(a, axiom, p(c{}) => goal). fof(g, conjecture, goal).")
    write(root / f"Problems/ABC/{TEST[0]}.p", "fof(g, conjecture, ![X]: p(X)).")
    write(root / f"Problems/ABC/{TRAIN[0]}.p", "fof(a, axiom, q). fof(h, conjecture, ![Y]: p(Y)).")
    assert open_corpus(root).names("train") == TRAIN[1:]


def test_too_few_problems_are_refused(tmp_path):
    with pytest.raises(InputError, match="holds no TPTP problem"):
        open_corpus(tmp_path)
    assert split_of("abc") == "train"
    write(tmp_path / "abc.p", "fof(g, conjecture, p).")
    with pytest.raises(InputError, match="leave the valid split empty"):
        open_corpus(tmp_path).check_split()


def test_lists_of_proofs(tmp_path):
    lines = [
        "\ufeff# a comment",
        "t1:a b",
        "",
        "  'a: b' :\t'c', 'Dé jà', 12",
        '{"problem": "x/art__t2.p", "status": "Theorem", "premises": ["a"]}',
        '{"problem": "t3.p", "status": "Timeout"}',
    ]
    path = write(tmp_path / "proofs", "\r\n".join(lines))
    expected = [("t1", ["a", "b"]), ("'a: b'", ["c", "'Dé jà'", "12"]), ("t2", ["a"])]
    assert list(read_proofs(path)) == expected
    with pytest.raises(InputError, match=r"proofs:2: expected `theorem: premise"):
        list(read_proofs(write(path, "t1: a\nt2 a b")))
    with pytest.raises(InputError, match=r"proofs:1: .*'theorem'"):
        list(read_proofs(write(path, '{"problem": "t.p", "status": "theorem"}')))
