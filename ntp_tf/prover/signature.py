"""The names under which E, cvc5 and the networks see a problem's symbols and sorts.

E departs from TPTP on quoted names, numerals and one name with two arities, so it only ever gets
plain words, one for each symbol. Plain words stay as they are, for the networks to recognise. A
polymorphic symbol gets a word for each way in which it is used.

Sorts are numbered, from 0 for `$i`. A variable of any other has its sort in its name, as `X1s3`
has, so that the text of a clause says everything about it.
"""

import re
from typing import NamedTuple

from ntp_tf.errors import InputError
from ntp_tf.logic.clausify import NEW, Clause
from ntp_tf.logic.printer import format_type
from ntp_tf.logic.sorts import instance_type, sort_arguments, term_arguments
from ntp_tf.logic.syntax import (
    INDIVIDUAL,
    App,
    Formula,
    Quantified,
    Sorts,
    Term,
    Type,
    map_parts,
    quantified,
)
from ntp_tf.logic.tokens import LOWER_WORD
from ntp_tf.prover.clause_text import Symbol, sort_number, variable_of
from ntp_tf.prover.eprover import INVENTED, DerivationError

_RESERVED = re.compile(rf"(?:sk|def|sym|sort|num_)\d|equal$|{INVENTED.pattern}")


class _Key(NamedTuple):
    symbol: str
    arity: int
    is_predicate: bool
    type: Type | None = None
    sorts: tuple[Term, ...] = ()  # its arguments that are sorts


class Signature:
    def __init__(self) -> None:
        self._names: dict[tuple[object, ...], str] = {}  # by the fields of a `_Key`
        self._keys: dict[str, _Key] = {}
        self._numbers: dict[Term, int] = {INDIVIDUAL: 0}
        self._types: dict[str, tuple[Type, bool]] = {}
        self.sorts: list[Term] = [INDIVIDUAL]
        # Every name given so far, in the order of meeting, so the goal's come first.
        self.symbols: dict[str, Symbol] = {}

    def clause_text(self, clause: Clause) -> str:
        parts, sorts = [], clause.sorts
        for sign, atom in clause.literals:
            if atom.symbol == "=":
                left, right = (self._text(side, sorts) for side in atom.args)
                parts.append(f"{left}{'=' if sign else '!='}{right}")
            else:
                parts.append(("" if sign else "~") + self._text(atom, sorts, is_predicate=True))
        return "|".join(parts) or "$false"

    def name_of(self, function: str, arity: int) -> str | None:
        """Of an untyped function, if some clause has had it."""
        return self._names.get((function, arity, False))

    def original(self, formula: Formula) -> Formula:
        """A formula over these names, as one over the problem's symbols."""
        if isinstance(formula, App):
            return self.application(formula)
        if not isinstance(formula, Quantified):
            return map_parts(formula, self.original)
        sorts = {name: self.sorts[sort_number(name)] for name in formula.variables}
        return quantified(formula.quantifier, formula.variables, self.original(formula.body), sorts)

    def application(self, term: App) -> App:
        self._check_sorts(term)
        args = [arg if isinstance(arg, str) else self.application(arg) for arg in term.args]
        return self.applied(term.symbol, tuple(args))

    def applied(self, name: str, args: tuple[Term, ...]) -> App:
        if key := self._keys.get(name):
            return App(key.symbol, (*key.sorts, *args), key.type)
        return App(NEW + name if INVENTED.match(name) else name, args)

    def _check_sorts(self, term: App) -> None:
        """We find the clauses within E's long steps by unification that knows no sorts."""
        if len(self.sorts) > 1 and term.args:
            given = [self._sort_number(arg) for arg in term.args]
            symbol = self.symbols.get(term.symbol)
            if given != (list(symbol.arguments) if symbol else given[::-1]):
                raise DerivationError(f"{term.symbol} is applied to terms of the wrong sorts")

    def _sort_number(self, term: Term) -> int | None:
        return sort_number(term) if isinstance(term, str) else self.symbols[term.symbol].result

    def _text(self, term: Term, sorts: Sorts, is_predicate: bool = False) -> str:
        if not isinstance(term, App):
            return variable_of(term, self._number(sorts[term])) if term in sorts else term
        args = term.args
        key: tuple[object, ...] = (term.symbol, len(args), is_predicate)
        if term.type:
            key, args = (*key, term.type, sort_arguments(term)), term_arguments(term)
        name = self._names.get(key) or self._name(key, term)
        return f"{name}({','.join([self._text(arg, sorts) for arg in args])})" if args else name

    def _name(self, fields: tuple[object, ...], term: App) -> str:
        key, symbol = _Key(*fields), term.symbol  # type: ignore[arg-type]
        kind = instance_type(term, is_atom=key.is_predicate)
        self._check_type(symbol, term.type or kind, is_declared=bool(term.type))
        if symbol.startswith(NEW):
            name = symbol.removeprefix(NEW)
        elif symbol.isdecimal() and not term.type:
            name = f"num_{symbol}"
        elif LOWER_WORD.fullmatch(symbol) and not (_RESERVED.match(symbol) or symbol in self._keys):
            name = symbol
        else:
            name = f"sym{len(self._keys)}"
        result = None if key.is_predicate else self._number(kind.result)
        self.symbols[name] = Symbol(name, tuple(map(self._number, kind.arguments)), result)
        self._names[fields], self._keys[name] = name, key
        return name

    def _check_type(self, symbol: str, kind: Type, *, is_declared: bool) -> None:
        """A proof could not declare both. Untyped and built-in symbols may be overloaded."""
        earlier, was_declared = self._types.setdefault(symbol, (kind, is_declared))
        if earlier != kind and (is_declared or was_declared) and symbol[0] not in "$-0123456789":
            raise InputError(
                f"{symbol} has two types, {format_type(earlier)} and {format_type(kind)}"
            )

    def _number(self, sort: Term) -> int:
        if sort not in self._numbers:
            self._numbers[sort] = len(self.sorts)
            self.sorts.append(sort)
        return self._numbers[sort]
