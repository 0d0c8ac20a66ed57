"""An answer as text or JSON, and a problem as TPTP."""

import itertools
from collections.abc import Iterator
from typing import Any

from ntp_tf.logic.printer import format_statement
from ntp_tf.logic.syntax import App, Binary, Formula, Junction, Quantified, Statement
from ntp_tf.logic.tokens import quote
from ntp_tf.wordnet.axioms import CORE, Axiom, Fact
from ntp_tf.wordnet.checker import derive
from ntp_tf.wordnet.prover import Answer, Reading
from ntp_tf.wordnet.theory import Theory


def as_record(statement: Fact, answer: Answer, theory: Theory) -> dict[str, Any]:
    goal = answer.reading.goal
    senses = zip((statement.left, statement.right), (goal.left, goal.right), strict=True)
    return {
        "status": answer.status,
        "goal": str(goal),
        "senses": [{"word": w, "sense": s, "gloss": theory.glosses[s]} for w, s in senses],
        "proof": [str(axiom) for axiom in answer.proof],
        "lemmas": [str(lemma) for lemma in derive(answer.proof) or ()],
        "scored": answer.scored,
    }


def as_text(statement: Fact, answer: Answer, theory: Theory) -> Iterator[str]:
    record = as_record(statement, answer, theory)
    yield f"% SZS status {answer.status} for {statement}"
    for sense in record["senses"]:
        if sense["gloss"] or sense["word"] != sense["sense"]:
            yield f"% {sense['word']} = {sense['sense']}: {sense['gloss']}".removesuffix(": ")
    for axiom, lemma in itertools.zip_longest(record["proof"], ["", *record["lemmas"]]):
        if axiom:
            yield f"axiom  {axiom}"
        if lemma:
            yield f"lemma    {lemma}"
    if not answer.proof and answer.reading.connected:
        yield "% The facts connect these, but the model found no proof that checks."
    elif not answer.proof:
        yield f"% No chain of facts in {theory.origin} gives this, in any sense of its words."
        stated = {fact.predicate for fact in answer.reading.axioms.facts} - {"partOf"}
        if stated and CORE[statement.predicate].link not in stated:
            yield "% No core axiom relates hypo(a, b) to hyper(b, a): state both to use both."


def as_tptp(reading: Reading) -> Iterator[str]:
    """The retrieved axioms and the goal. The axioms left out cannot change its status."""
    for predicate, core in CORE.items():
        yield format_statement(Statement(f"{predicate}_core", "axiom", _formula(core)))
    for number, fact in enumerate(reading.axioms.facts, 1):
        yield format_statement(Statement(f"fact_{number}", "axiom", _formula(fact)))
    yield format_statement(Statement("goal", "conjecture", _formula(reading.goal)))


def _formula(axiom: Axiom) -> Formula:
    if isinstance(axiom, Fact):
        return App(axiom.predicate, (_constant(axiom.left), _constant(axiom.right)))
    premises = (App(axiom.predicate, ("X", "Y")), App(axiom.link, ("Y", "Z")))
    body = Binary("=>", Junction("&", premises), App(axiom.predicate, ("X", "Z")))
    return Quantified("!", ("X", "Y", "Z"), body)


def _constant(name: str) -> App:
    # TPTP is ASCII, and provers refuse a constant named like a predicate. No constant of ours
    # holds a parenthesis, so these spellings clash with none.
    spelled = "".join(c if " " <= c <= "~" else f"(U+{ord(c):04X})" for c in name)
    return App(quote(f"({name})" if name in CORE else spelled))
