"""The facts to prove from, WordNet's or a user's, and the words that name their constants."""

import difflib
import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ntp_tf.corpora.wordnet import Nouns
from ntp_tf.errors import InputError
from ntp_tf.wordnet.axioms import About, AxiomList, facts_about


@dataclass(frozen=True)
class Theory:
    origin: str
    about: About
    glosses: Mapping[str, str]  # of every constant; a user's have empty ones
    words: Mapping[str, Sequence[str]]  # case-folded word -> the constants that it may mean

    @classmethod
    def of_wordnet(cls, nouns: Nouns) -> "Theory":
        about = functools.partial(facts_about, nouns)
        return cls("WordNet's nouns", about, nouns.glosses, nouns.senses)

    @classmethod
    def of_list(cls, axioms: AxiomList, origin: str) -> "Theory":
        """`Turkey` and `turkey` stay two constants: merging them could yield false theorems."""
        constants = {constant: "" for fact in axioms.facts for constant in (fact.left, fact.right)}
        words = defaultdict(list)
        for constant in constants:
            words[constant.casefold()].append(constant)
        return cls(origin, axioms.about, constants, dict(words))

    def senses(self, word: str) -> Sequence[str]:
        """The constants that `word` may mean, commonest first. A constant means only itself."""
        folded = word.casefold()
        if word in self.glosses:
            return [word]
        if folded in self.words:
            return self.words[folded]
        if folded in self.glosses:
            return [folded]
        similar = self._similar(folded)
        hint = f"; did you mean {', '.join(similar)}?" if similar else ""
        raise InputError(f"{word!r} is not in {self.origin}{hint}")

    def _similar(self, word: str) -> Sequence[str]:
        if senses := self.words.get(word.partition(".n.")[0]):  # a sense number that is too high
            return senses[:5]
        # Comparing with every noun would take a second.
        near = [w for w in self.words if abs(len(w) - len(word)) < 4 and set(w[:2]) & set(word[:2])]
        return difflib.get_close_matches(word, near, n=5, cutoff=0.7)
