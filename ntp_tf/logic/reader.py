"""A recursive-descent reader for TPTP's FOF and CNF languages."""

import itertools
from collections.abc import Callable, Iterator
from typing import Literal, NoReturn, TypeVar

from msgspec import Struct

from ntp_tf.errors import InputError
from ntp_tf.logic.syntax import (
    FALSE,
    LIST,
    MAX_DEPTH,
    TRUE,
    App,
    Binary,
    Formula,
    Junction,
    Not,
    Quantified,
    Statement,
    Term,
    forall,
    junction,
)
from ntp_tf.logic.szs import Status
from ntp_tf.logic.tokens import NUMBER, STATEMENT, TOKEN, canonical_number, quote, unquote

T = TypeVar("T")

CONJECTURE_ROLES = frozenset({"conjecture", "question"})
ROLES = CONJECTURE_ROLES | {
    *("axiom", "hypothesis", "definition", "assumption", "lemma", "theorem", "corollary"),
    *("negated_conjecture", "plain", "type", "unknown"),
    *("interpretation", "fi_domain", "fi_functors", "fi_predicates"),
}
_TYPED = frozenset({"tff", "thf", "tcf", "tpi"})
_BINARY: dict[str, Callable[[Formula, Formula], Formula]] = {
    "=>": lambda a, b: Binary("=>", a, b),
    "<=": lambda a, b: Binary("=>", b, a),
    "<=>": lambda a, b: Binary("<=>", a, b),
    "<~>": lambda a, b: Not(Binary("<=>", a, b)),
    "~|": lambda a, b: Not(Junction("|", (a, b))),
    "~&": lambda a, b: Not(Junction("&", (a, b))),
}


class TptpError(InputError):
    """Text that is not TPTP, or not the part of it that we read."""

    def __init__(self, message: str, status: Status = Status.SYNTAX_ERROR) -> None:
        super().__init__(message)
        self.status = status


class Include(Struct, frozen=True):
    path: str
    selection: tuple[str, ...] | None
    position: str  # file:line:column


def parse(text: str, origin: str = "<text>") -> Iterator[Statement | Include]:
    """Yield the statements of `text` as they are read. `origin` names it in errors."""
    for piece in STATEMENT.finditer(text):
        reader = _Reader(text, origin, *piece.span())
        if reader.tokens[0]:
            yield reader.statement()


def parse_formula(text: str, origin: str = "<formula>") -> Formula:
    """Read a bare formula or clause. Free variables are taken as universal."""
    reader = _Reader(text, origin, 0, len(text))
    formula = reader.closed_formula("cnf")
    reader.expect("")
    return formula


class _Reader:
    """Reads one statement. Positions are worked out only for errors, which keeps this fast."""

    def __init__(self, text: str, origin: str, start: int, end: int) -> None:
        self.text, self.origin, self.span = text, origin, (start, end)
        self.tokens: list[str] = [*TOKEN.findall(text, start, end), ""]
        self.at = 0
        self.bound: list[str] = []
        self.free: dict[str, int] = {}  # variable -> where it first occurs

    def position(self, at: int) -> str:
        *_, match = itertools.islice(TOKEN.finditer(self.text, *self.span), at + 1)
        offset = match.start(1)
        line = self.text.count("\n", 0, offset) + 1
        column = offset - self.text.rfind("\n", 0, offset)
        return f"{self.origin}:{line}:{column}"

    def fail(self, message: str, status: Status = Status.SYNTAX_ERROR) -> NoReturn:
        raise TptpError(f"{self.position(self.at)}: {message}", status)

    def unexpected(self, wanted: str) -> NoReturn:
        found = self.tokens[self.at]
        if found in ("'", '"', "/*"):
            self.fail(f"{found} is never closed, or encloses nothing")
        hint = ""
        if found.startswith(("-", "_")) or not found.isascii():
            hint = "; a name with such characters needs single quotes, as in 'well-being'"
        elif found in _BINARY or found in ("&", "|"):
            hint = "; brackets must say which connective binds first"
        self.fail(f"expected {wanted}, found {repr(found) if found else 'the end'}{hint}")

    def accept(self, token: str) -> bool:
        if self.tokens[self.at] != token:
            return False
        self.at += 1
        return True

    def expect(self, token: str) -> None:
        if self.tokens[self.at] != token:
            self.unexpected(repr(token) if token else "the end")
        self.at += 1

    def sequence(self, item: Callable[[], T], closer: str) -> tuple[T, ...]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        self.expect(closer)
        return tuple(items)

    def statement(self) -> Statement | Include:
        language = self.tokens[0]
        if language in _TYPED:
            self.fail(
                f"{language} is a typed language, and only untyped fof and cnf are read",
                Status.INAPPROPRIATE,
            )
        if language not in ("fof", "cnf", "include"):
            self.unexpected("fof, cnf or include")
        self.at += 1
        self.expect("(")
        read = self.include() if language == "include" else self.annotated(language == "fof")
        self.expect(")")
        self.expect(".")
        return read

    def include(self) -> Include:
        path, selection = unquote(self.name()), None
        if self.accept(",") and not self.accept("*"):
            self.expect("[")
            selection = () if self.accept("]") else self.sequence(self.name, "]")
        return Include(path, selection, self.position(0))

    def annotated(self, is_fof: bool) -> Statement:
        language: Literal["fof", "cnf"] = "fof" if is_fof else "cnf"
        name = self.name()
        self.expect(",")
        role = self.tokens[self.at]
        if role not in ROLES:
            self.unexpected("a role such as axiom or conjecture")
        self.at += 1
        if self.accept("-"):  # a subrole changes nothing logically
            self.annotation(0)
        self.expect(",")
        formula = self.closed_formula(language)
        source = self.annotation(0) if self.accept(",") else None
        if self.accept(","):
            self.annotation(0)
        return Statement(name, role, formula, language, source)

    def name(self) -> str:
        token = self.tokens[self.at]
        if token[:1] == "'" and len(token) > 1:
            token = quote(unquote(token))
        elif not ("a" <= token < "{" or (token.isascii() and token.lstrip("+-").isdecimal())):
            self.unexpected("a name (quote it unless it starts with a small letter)")
        self.at += 1
        return token

    def closed_formula(self, language: str) -> Formula:
        formula = self.formula(0)
        if language == "fof" and self.free:
            self.expect(self.tokens[self.at] if self.tokens[self.at] in (",", ")") else ")")
            variable, self.at = next(iter(self.free.items()))
            self.fail(f"no quantifier binds {variable}; one reaches only to the next connective")
        return forall(tuple(self.free), formula)

    def formula(self, depth: int) -> Formula:
        first = self.unit(depth)
        connective = self.tokens[self.at]
        if connective in ("&", "|"):
            parts = [first]
            while self.accept(connective):
                parts.append(self.unit(depth))
            return Junction("&" if connective == "&" else "|", tuple(parts))
        if connective in _BINARY:
            self.at += 1
            return _BINARY[connective](first, self.unit(depth))
        return first

    def unit(self, depth: int) -> Formula:
        token = self.tokens[self.at]
        if token not in ("(", "~", "!", "?"):
            return self.atom(depth)
        self.limit(depth)
        self.at += 1
        if token == "(":
            formula = self.formula(depth + 1)
            self.expect(")")
            return formula
        if token == "~":
            return Not(self.unit(depth + 1))
        self.expect("[")
        variables = tuple(dict.fromkeys(self.sequence(self.variable, "]")))
        self.expect(":")
        self.bound += variables
        body = self.unit(depth + 1)
        del self.bound[-len(variables) :]
        return Quantified("!" if token == "!" else "?", variables, body)

    def limit(self, depth: int) -> None:
        if depth >= MAX_DEPTH:
            self.fail(f"nested deeper than the limit of {MAX_DEPTH:,}", Status.INPUT_ERROR)

    def variable(self) -> str:
        token = self.tokens[self.at]
        if not "A" <= token < "[":
            self.unexpected("a variable")
        self.at += 1
        return token

    def atom(self, depth: int) -> Formula:
        start, token = self.at, self.tokens[self.at]
        if token in ("$true", "$false"):
            self.at += 1
            return TRUE if token == "$true" else FALSE
        if self.accept("$distinct"):
            self.expect("(")
            pairs = itertools.combinations(self.sequence(lambda: self.term(depth + 1), ")"), 2)
            return junction("&", tuple(Not(App("=", pair)) for pair in pairs))
        left = self.term(depth)
        relation = self.tokens[self.at]
        if relation in ("=", "!="):
            self.at += 1
            equation = App("=", (left, self.term(depth)))
            return equation if relation == "=" else Not(equation)
        if isinstance(left, str) or token[0] in '"+-0123456789':
            self.at = start
            self.fail(f"{token} is a term, where a formula is needed")
        return left

    def term(self, depth: int) -> Term:
        tokens, at = self.tokens, self.at
        symbol = tokens[at]
        if "A" <= symbol < "[":
            if symbol not in self.bound:
                self.free.setdefault(symbol, at)
            self.at = at + 1
            return symbol
        if not "a" <= symbol < "{":
            symbol = self.special_symbol()
            if symbol[0] not in "'$" and not symbol[0].isalpha():
                self.at = at + 1
                return App(symbol)
        if tokens[at + 1] != "(":
            self.at = at + 1
            return App(symbol)
        self.limit(depth)
        self.at = at + 2
        args = [self.term(depth + 1)]
        while tokens[self.at] == ",":
            self.at += 1
            args.append(self.term(depth + 1))
        self.expect(")")
        return App(symbol, tuple(args))

    def special_symbol(self) -> str:
        token = self.tokens[self.at]
        if len(token) > 1 and token[0] == "'":
            return quote(unquote(token))
        if len(token) > 1 and token.startswith(('"', "$$")):
            return token
        if token.startswith("$"):
            self.fail(f"the built-in symbol {token} is not supported here", Status.INAPPROPRIATE)
        if not NUMBER.fullmatch(token):
            self.unexpected("a term")
        try:
            return canonical_number(token)
        except (ValueError, ZeroDivisionError) as error:
            self.fail(f"cannot read the number {token[:40]}: {error}")

    def annotation(self, depth: int) -> Term:
        """A general term. Formulas inside one, like `$fof(...)`, are skipped."""
        self.limit(depth)
        token = self.tokens[self.at]
        if token != "[" and not (token[:1].isalnum() or (token[1:] and token[0] in "'\"$+-")):
            self.unexpected("an annotation")
        self.at += 1
        args: tuple[Term, ...] = ()
        if token == "[":
            token = LIST
            if not self.accept("]"):
                args = self.sequence(lambda: self.annotation(depth + 1), "]")
        elif token[0] == "$" and self.accept("("):
            self.skip_brackets()
        elif self.accept("("):
            args = self.sequence(lambda: self.annotation(depth + 1), ")")
        term = App(quote(unquote(token)) if token[0] == "'" else token, args)
        return App(":", (term, self.annotation(depth + 1))) if self.accept(":") else term

    def skip_brackets(self) -> None:
        unclosed = 1
        while unclosed:
            token = self.tokens[self.at]
            if not token:
                self.unexpected("')'")
            unclosed += (token == "(") - (token == ")")
            self.at += 1
