import pytest

from ntp_tf.errors import InputError
from ntp_tf.wordnet.axioms import CORE, AxiomList, Fact, parse_fact, read_axioms


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("hypo(poodle, dog)", ("hypo", "poodle", "dog")),
        ("\tPARTOF ( hot  dog,Meal ).  % lunch", ("partOf", "hot_dog", "Meal")),
        ("hyper(lantern, jack-o'-lantern)", ("hyper", "lantern", "jack-o'-lantern")),
        (r"""hypo('jack-o\'-lantern', "a lamp")""", ("hypo", "jack-o'-lantern", "a_lamp")),
        ("hypo('hood, cafe\u0301)", ("hypo", "'hood", "caf\u00e9")),
        ("hypo(c#, language)", ("hypo", "c#", "language")),
    ],
)
def test_parse_fact(text, fact):
    assert parse_fact(text) == fact


@pytest.mark.parametrize(
    "text", ["", "hypo(a)", "hypo(a, b, c)", "hypo(a, )", "hypo(a, b", "isa(a, b)", "hypo(a,b) x"]
)
def test_parse_fact_rejects(text):
    with pytest.raises(InputError):
        parse_fact(text)


def test_the_second_core_axiom_is_transitivity_of_hypo():
    assert str(AxiomList([]).axioms[1]) == "all x y z.((hypo(x, y) & hypo(y, z)) -> hypo(x, z))"


def test_a_file_saved_on_windows_with_comments_and_repeats(tmp_path):
    path = tmp_path / "my facts.txt"
    text = f"# pets\r\n{CORE['hypo']}\r\nhypo(a, b)\r\n\r\n\thypo(b,c) \r\nhypo(a, b)"
    path.write_bytes(text.encode("utf-8-sig"))
    assert read_axioms(path).facts == (Fact("hypo", "a", "b"), Fact("hypo", "b", "c"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hypo(a, b)\n\nhypo(a b)", r"facts:3: expected"),
        ("all x y z.((hypo(x, y) & hypo(y, z)) -> hyper(x, z))", "facts:1: expected"),
        ("# nothing\n", "holds no facts"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "facts").write_text(text)
    with pytest.raises(InputError, match=message):
        read_axioms(tmp_path / "facts")
