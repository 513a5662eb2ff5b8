"""The IR's operations as terms, with Python's meaning on integers of any size."""

import array
import itertools
import math
import re
from collections.abc import Iterator

import z3

from winlose._compile.ir import Op
from winlose._compile.values import Unsupported

from . import divisors
from .terms import Term, Terms, constant, is_ground, negated, replaced, subterms

_MAX_RUNS = 2000
_MAX_SHIFT = 1000
_MAX_GCD = 10**9
_XOR = "py.xor"


def as_integer(term: Term) -> Term:
    if not z3.is_bool(term):
        return term
    value = constant(term)
    return z3.If(term, 1, 0) if value is None else z3.IntVal(value, term.ctx)


def is_truth(term: Term) -> bool:
    return z3.is_bool(term) or constant(term) in (0, 1)


def as_truth(term: Term) -> Term:
    if (value := constant(term)) is not None:
        return z3.BoolVal(value != 0, term.ctx)
    return term if z3.is_bool(term) else negated(_equal(term, z3.IntVal(0, term.ctx)))


def choose(test: Term, yes: Term, no: Term) -> Term:
    if yes.eq(no) or z3.is_true(test):
        return yes
    kind = as_truth if is_truth(yes) and is_truth(no) else as_integer
    return no if z3.is_false(test) else z3.If(test, kind(yes), kind(no))


def absolute(x: Term) -> Term:
    return z3.If(x < 0, -x, x)


def _is_xor(term: Term) -> bool:
    return bool(z3.is_app(term) and term.decl().name() == _XOR)


def _equal(x: Term, y: Term) -> Term:
    if is_truth(x) and is_truth(y):
        if (value := constant(y)) is not None:
            return as_truth(x) if value else negated(as_truth(x))
        return as_truth(x) == y
    x, y = map(as_integer, (y, x) if _is_xor(y) else (x, y))
    if _is_xor(x):
        # An equation with a constant is exact without the xor, even under a quantifier.
        if (value := constant(y)) is not None:
            return x.arg(0) == x.arg(1) + value - 2 * _masked(x.arg(1), value)
        if z3.is_app_of(y, z3.Z3_OP_ITE):
            return z3.If(y.arg(0), _equal(x, y.arg(1)), _equal(x, y.arg(2)))
    return x == y


def _less(x: Term, y: Term) -> Term:
    if constant(x) == 0 and _is_xor(y):
        a, b = y.children()
        return z3.And(a != b, (a < 0) == (b < 0))
    return x < y


def _masked(x: Term, mask: int) -> Term:
    """`x & mask`, by the runs of ones in the mask."""
    if mask < 0:
        return x - _masked(x, ~mask)
    total = z3.IntVal(0, x.ctx)
    for run in re.finditer("1+", f"{mask:b}"[::-1]):
        total += x / 2 ** run.start() % 2 ** len(run[0]) * 2 ** run.start()
    return total


def _about_xor(value: Term, x: Term, y: Term) -> Term:
    """Sound facts about xor, which do not determine it."""
    return z3.And(
        (value == 0) == (x == y),
        (value == x) == (y == 0),
        (value == y) == (x == 0),
        (value < 0) == ((x < 0) != (y < 0)),
        (x + y - value) % 2 == 0,
        z3.Implies(z3.And(x >= 0, y >= 0), z3.And(absolute(x - y) <= value, value <= x + y)),
    )


def _bitwise(terms: Terms, op: Op, x: Term, y: Term) -> Term:
    if is_truth(x) and is_truth(y):
        x, y = as_truth(x), as_truth(y)
        return {"and": terms.all(x, y), "or": terms.any(x, y), "xor": x != y}[op]
    x, y = map(as_integer, (x, y) if constant(x) is None else (y, x))
    if (mask := constant(y)) is not None:
        both = _masked(x, mask)
        return {"and": both, "or": x + y - both, "xor": x + y - 2 * both}[op]
    xor = terms.applied(_XOR, _about_xor, x, y)
    return {"and": (x + y - xor) / 2, "or": (x + y + xor) / 2, "xor": xor}[op]


def divided(terms: Terms, x: Term, y: Term) -> tuple[Term, Term]:
    """`divmod`. SMT-LIB's own agrees with Python's only for a positive divisor."""
    if divisor := constant(y):
        return (x / y, x % y) if divisor > 0 else (-x / -divisor, -(-x % -divisor))

    def about_quotient(quotient: Term, x: Term, y: Term) -> Term:
        rest = terms.applied("py.mod", about_rest, x, y)
        return z3.Implies(y != 0, x == quotient * y + rest)

    def about_rest(rest: Term, x: Term, y: Term) -> Term:
        quotient = terms.applied("py.floordiv", about_quotient, x, y)
        return z3.And(
            z3.Implies(y > 0, z3.And(rest >= 0, rest < y, (quotient >= 1) == (x >= y))),
            z3.Implies(y > 0, (quotient >= 0) == (x >= 0)),
            z3.Implies(y < 0, z3.And(y < rest, rest <= 0)),
        )

    return (
        terms.applied("py.floordiv", about_quotient, x, y),
        terms.applied("py.mod", about_rest, x, y),
    )


def divisions(terms: Terms, formula: Term) -> Iterator[tuple[Term, Term]]:
    """The quotient and the remainder, wherever the formula takes a remainder."""
    for term in subterms([formula]):
        is_rest = z3.is_mod(term) or (z3.is_app(term) and term.decl().name() == "py.mod")
        if is_rest and is_ground(term):
            yield divided(terms, *term.children())


def with_shared_remainders(formula: Term) -> Term:
    """Writes each (x + c) % m by x % m, so that many moves cost the solver one division."""
    old, new = [], []
    for term in subterms([formula]):
        if not z3.is_mod(term) or (modulus := constant(term.arg(1)) or 0) <= 0:
            continue
        whole = z3.simplify(term.arg(0))
        if z3.is_add(whole) and (shift := constant(whole.arg(0))) and is_ground(term):
            rest = z3.simplify(whole - shift) % modulus + shift % modulus
            old.append(term)
            new.append(z3.If(rest < modulus, rest, rest - modulus))
    return replaced(formula, old, new)


def _about_root(root: Term, x: Term) -> Term:
    return z3.Implies(x >= 0, z3.And(root >= 0, root * root <= x, x < (root + 1) * (root + 1)))


def _gcd(terms: Terms, x: Term, y: Term) -> Term:
    x, y = (x, y) if constant(x) is None else (y, x)
    if (known := constant(y)) is None or abs(known) > _MAX_GCD:
        return divisors.gcd(terms, x, y)
    known = abs(known)
    low = [d for d in range(1, math.isqrt(known) + 1) if known % d == 0]
    result = z3.IntVal(1, x.ctx) if known else absolute(x)
    for divisor in sorted({*low, *(known // d for d in low)})[1:]:
        result = z3.If(x % divisor == 0, divisor, result)
    return result


def loaded(terms: Terms, table: bytes, index: Term) -> Term:
    entries, index = array.array("q", table), as_integer(index)
    if (place := constant(index)) is not None:
        # The index is in range wherever the code is really reached.
        return terms.integer(entries[place % len(entries)])
    starts = (i for i, entry in enumerate(entries) if not i or entry != entries[i - 1])
    runs = list(itertools.islice(starts, _MAX_RUNS + 1))
    if len(runs) > _MAX_RUNS:
        raise Unsupported(f"a table of more than {_MAX_RUNS:,} entries")

    def among(runs: list[int]) -> Term:
        half = len(runs) // 2
        if not half:
            return terms.integer(entries[runs[0]])
        return choose(index < runs[half], among(runs[:half]), among(runs[half:]))

    return among(runs)


def raises(terms: Terms, op: Op, x: Term | None, y: Term | None) -> Term | None:
    """Where Python would raise. None if that rests on an operand that is not known."""
    if op not in ("floordiv", "mod", "shl", "shr", "isqrt"):
        return terms.false
    operand = x if op == "isqrt" else y
    if operand is None:
        return None
    test: Op = "eq" if op in ("floordiv", "mod") else "lt"
    return operate(terms, test, operand, terms.integer(0))


def operate(terms: Terms, op: Op, x: Term, y: Term) -> Term:
    result = _operate(terms, op, x, y)
    return result if constant(x) is None or constant(y) is None else z3.simplify(result)


def _operate(terms: Terms, op: Op, x: Term, y: Term) -> Term:
    match op:
        case "copy":
            return x
        case "eq":
            return _equal(x, y)
        case "ne":
            return negated(_equal(x, y))
        case "and" | "or" | "xor":
            return _bitwise(terms, op, x, y)
    x, y = as_integer(x), as_integer(y)
    match op:
        case "add":
            return x + y
        case "sub":
            return x - y
        case "mul":
            return x * y
        case "lt":
            return _less(x, y)
        case "le":
            return negated(_less(y, x))
        case "min":
            return z3.If(x < y, x, y)
        case "max":
            return z3.If(x < y, y, x)
        case "floordiv" | "mod":
            return divided(terms, x, y)[op == "mod"]
        case "shl" | "shr":
            if (places := constant(y)) is None or places > _MAX_SHIFT:
                raise Unsupported("a shift by anything but a small constant")
            return x * 2 ** max(places, 0) if op == "shl" else x / 2 ** max(places, 0)
        case "isqrt":
            return terms.applied("py.isqrt", _about_root, x)
        case "gcd":
            return _gcd(terms, x, y)
        case "is_prime":
            return divisors.is_prime(terms, x)
    raise Unsupported(op)
