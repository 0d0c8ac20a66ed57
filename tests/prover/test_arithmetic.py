import math
import operator
from fractions import Fraction

import pytest

from ntp_tf.prover.settings import Mode
from ntp_tf.prover.smt import process

ROUNDINGS = {"$floor": math.floor, "$ceiling": math.ceil, "$truncate": math.trunc, "$round": round}
QUOTIENTS = {
    "e": lambda n, d: math.floor(n / d) if d > 0 else math.ceil(n / d),
    "t": lambda n, d: math.trunc(n / d),
    "f": lambda n, d: math.floor(n / d),
}
UNARY = {"$uminus": operator.neg, "$abs": abs, **ROUNDINGS}
BINARY = {
    "$sum": operator.add,
    "$difference": operator.sub,
    "$product": operator.mul,
    **{f"$quotient_{way}": divide for way, divide in QUOTIENTS.items()},
    **{f"$remainder_{w}": lambda n, d, q=q: n - d * q(n, d) for w, q in QUOTIENTS.items()},
}
SPELLINGS = {
    "int": (lambda x: str(int(x)), (-7, -2, 3, 6)),
    "rat": (lambda x: "{}/{}".format(*Fraction(x).as_integer_ratio()), ("-5/2", "-2/3", "3/2", 4)),
    "real": (lambda x: f"{float(x):.6f}", ("-2.5", "-0.75", "1.5", 4)),
}


@pytest.mark.parametrize("sort", SPELLINGS)
def test_each_operation_agrees_with_python_s_fractions(prove, sort):
    spell, texts = SPELLINGS[sort]
    values = list(map(Fraction, texts))
    claims = [f"{name}({spell(x)}) = {spell(f(x))}" for name, f in UNARY.items() for x in values]
    claims += [
        f"{name}({spell(x)},{spell(y)}) = {spell(f(x, y))}"
        for name, f in BINARY.items()
        for x in values
        for y in values
    ]
    claims += [f"$to_int({spell(x)}) = {math.floor(x)}" for x in values]
    claims += ["~" * (x.denominator > 1) + f"$is_int({spell(x)})" for x in values]
    assert prove(f"tff(c, conjecture, {' & '.join(claims)}).", Mode.INSTANCES).status == "Theorem"


@pytest.mark.parametrize(
    ("goal", "status"),
    [
        ("1.0000001 != 1.0000002 & 0.0 = -0.0 & 1e2 = 100.0 & 2/4 = 1/2 & +2 = 2", "Theorem"),
        ("$quotient(1, 2) = 1/2 & $to_real(1/2) = 0.5 & $to_rat(0.5) = 1/2", "Theorem"),
        ("![X: $int]: ?[Y: $int]: (X = $product(2, Y) | X = $sum($product(2, Y), 1))", "Theorem"),
        (
            "![X: $rat, Y: $rat]: ($less(X, Y) => ?[Z: $rat]: ($less(X, Z) & $less(Z, Y)))",
            "Theorem",
        ),
        ("![X: $rat]: $greatereq($product(X, X), 0/1)", "Theorem"),
        ("?[X: $int]: ($less(0, X) & $less(X, 1))", "CounterSatisfiable"),
        ("$ite($less(1, 2), 3, 4) = 4", "CounterSatisfiable"),
        # Dividing by zero gives anything, and each way of dividing something else.
        ("$quotient_e(1, 0) = $quotient_t(1, 0)", "CounterSatisfiable"),
        ("$remainder_f(1, 0) = 1", "CounterSatisfiable"),
    ],
)
def test_verdicts(prove, goal, status):
    assert prove(f"tff(c, conjecture, {goal}).", Mode.INSTANCES).status == status


@pytest.mark.parametrize(
    ("goal", "holds"),
    [
        ("?[X: $rat]: $product(X, X) = 2/1", False),
        ("![X: $rat]: $product(X, X) != 2/1", True),
        ("?[X: $rat]: X = $quotient(2/1, X)", False),
        ("![X: $real]: ?[Y: $rat]: $to_real(Y) = X", False),
        ("![X: $real]: $is_rat(X)", False),
        ("![X: $real]: $to_real($to_rat(X)) = X", False),
        ("![X: $rat]: $product($to_real(X), $to_real(X)) != 2.0", True),
    ],
)
def test_rationals_are_not_taken_for_reals(prove, goal, holds):
    status = prove(f"tff(c, conjecture, {goal}).", Mode.INSTANCES, seconds=2).status
    assert not status.decided or status.proved == holds


@pytest.mark.parametrize("lie", [{"core": [0]}, {"satisfiable": True}])
def test_nothing_that_cvc5_claims_is_believed(prove, monkeypatch, lie):
    monkeypatch.setattr(process, "solve", lambda *_: process.Reply(**lie))
    goal = "$less(2, 1)" if "core" in lie else "$less(1, 2)"
    result = prove(f"tff(c, conjecture, {goal}).", Mode.INSTANCES)
    assert (result.status, "cvc5 and Z3" in result.message) == ("GaveUp", True)
