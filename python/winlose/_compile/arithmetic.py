"""Python's operations on integers."""

import operator
from collections.abc import Callable

from .builder import Builder, Label, T
from .ir import Op, Operand, Var
from .values import SquareRoot, Unsupported, is_integer, is_number

_FOLDS: dict[Op, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "floordiv": operator.floordiv,
    "mod": operator.mod,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "lt": operator.lt,
    "le": operator.le,
    "eq": operator.eq,
    "ne": operator.ne,
    "min": min,
    "max": max,
}
_IDENTITIES = {"add": 0, "sub": 0, "mul": 1, "floordiv": 1}
#: Below this, truncating the float square root gives the integer one.
_EXACT_ROOTS = 2**50


def fold(b: Builder, function: Callable[..., T], *constants: object, **keywords: object) -> T:
    """Calls a pure function now. If it raises, so will the rule when it gets here."""
    try:
        return function(*constants, **keywords)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        b.end("fail")


def apply(b: Builder, name: Op, left: object, right: object) -> Operand:
    if is_integer(left) and is_integer(right):
        if name == "shl" and right > 1000:
            b.end("fail")
        return fold(b, _FOLDS[name], left, right)
    if name in ("lt", "le", "eq", "ne") and is_number(left) and is_number(right):
        # Every word compares alike with a constant that is beyond them all.
        ends = [0 if isinstance(value, Var) else value for value in (left, right)]
        if not all(b.fits(int(end)) for end in ends):
            return _FOLDS[name](*ends)
    x, y = b.operand(left), b.operand(right)
    if y == _IDENTITIES.get(name):
        return x
    if name == "mul" and 0 in (x, y):
        return 0
    if name in ("floordiv", "mod", "shl", "shr") and not is_positive(b, y):
        b.risks += 1
    return b.op(name, x, y)


def is_positive(b: Builder, value: Operand) -> bool:
    return value in b.positive if isinstance(value, Var) else value > 0


def negation(b: Builder, value: object) -> Operand:
    return apply(b, "eq", value, 0)


def absolute(b: Builder, value: object) -> Operand:
    return apply(b, "max", value, apply(b, "sub", 0, value))


def select(b: Builder, test: Operand, yes: object, no: object) -> object:
    def choose(done: Label) -> object:
        b.leave_if(test, done, yes)
        return no

    return b.block(choose)


def integer_root(b: Builder, value: object) -> Var:
    b.risks += 1
    return b.op("isqrt", b.operand(value))


def square_root(b: Builder, value: object) -> SquareRoot:
    b.fail_if(apply(b, "lt", value, 0))
    return SquareRoot(b.operand(value))


def truncated_root(b: Builder, root: SquareRoot) -> Var:
    b.fail_if(apply(b, "le", _EXACT_ROOTS, root.square))
    return b.op("isqrt", root.square)


def power(b: Builder, base: object, exponent: object) -> object:
    if type(exponent) is float and exponent == 0.5:
        return square_root(b, base)
    b.operand(base), b.operand(exponent)
    # A negative exponent gives a float, and a large one is left to Python's big integers.
    b.fail_if(apply(b, "lt", exponent, 0))
    if is_integer(base) and is_integer(exponent):
        if abs(base) > 1 and exponent > 1000:
            raise Unsupported("a constant of more than 64 bits")
        return base**exponent
    if is_integer(exponent) and exponent <= (16 if b.is_unbounded else 4):
        product = base if exponent else 1
        for _ in range(exponent - 1):
            product = apply(b, "mul", product, base)
        return product

    def step(done: Label, result: Operand, square: Var, rest: Var) -> tuple[object, ...]:
        result = apply(b, "mul", result, select(b, apply(b, "and", rest, 1), square, 1))
        b.leave_if(apply(b, "le", rest, 1), done, result)
        return result, apply(b, "mul", square, square), apply(b, "shr", rest, 1)

    return iterate(b, step, 1, base, exponent)


def gcd(b: Builder, first: object, second: object) -> Operand:
    if b.is_unbounded:
        return b.op("gcd", b.operand(first), b.operand(second))

    def step(done: Label, x: Var, y: Var) -> tuple[object, ...]:
        b.leave_if(negation(b, y), done, x)
        return y, b.op("mod", x, y)

    return iterate(b, step, absolute(b, first), absolute(b, second))


def iterate(b: Builder, step: Callable[..., tuple[object, ...]], *state: object) -> Operand:
    """Repeats `step` on some integers until it leaves by its label, with the result."""
    keys = [object() for _ in state]
    b.env.update(zip(keys, [b.op("copy", b.operand(value)) for value in state], strict=True))

    def turn(done: Label) -> None:
        new = step(done, *(b.env[key] for key in keys))
        b.env.update(zip(keys, new, strict=True))

    result = b.block(lambda done: b.repeat(lambda: turn(done)))
    for key in keys:
        del b.env[key]
    return b.operand(result)
