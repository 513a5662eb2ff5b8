"""Beatty laws as people write them, with `isqrt` or with squares, in terms of a slope."""

import math

from winlose._model.formula import Constant, Node, Operation, rewritten, weighted
from winlose._model.polynomial import Polynomial, combination, derivative, product


class _NotQuadratic(Exception):
    pass


def _at_most_quadratic(p: Polynomial, q: Polynomial) -> Polynomial:
    """Their product."""
    if max(map(len, p), default=0) + max(map(len, q), default=0) > 2:
        raise _NotQuadratic
    return product(p, q)


def _expanded(node: Node, factors: list[Node]) -> Polynomial:
    match node:
        case Constant(value):
            return combination((value, {(): 1}))
        case Operation("add" | "sub" | "mul" as op, (left, right)):
            p, q = _expanded(left, factors), _expanded(right, factors)
            return (
                _at_most_quadratic(p, q)
                if op == "mul"
                else combination((1, p), (1 if op == "add" else -1, q))
            )
    if node not in factors:
        factors.append(node)
    return {(factors.index(node),): 1}


def _completed(p: Polynomial) -> tuple[int, Polynomial, Polynomial]:
    """A, L and R such that 4 A p = L² − R, where R lacks one of the factors."""
    x = next((m[0] for m in p if len(m) == 2 and m[0] == m[1]), None)
    if x is None:
        raise _NotQuadratic
    slope = derivative(p, x)
    return p[x, x], slope, combination((1, product(slope, slope)), (-4 * p[x, x], p))


def _linear(form: Polynomial, factors: list[Node]) -> Node:
    return weighted(((c, factors[m[0]]) for m, c in form.items() if m), form.get((), 0))


def _as_square(p: Polynomial, factors: list[Node]) -> tuple[int, Node]:
    """The d and L such that p = d L²."""
    leading, slope, rest = _completed(p)
    if rest or leading < 0:
        raise _NotQuadratic
    common = math.gcd(*slope.values())
    side = {monomial: c // common for monomial, c in slope.items()}
    return common**2 // (4 * leading), _linear(side, factors)


def _root(square: int, side: Node) -> Node:
    if math.isqrt(square) ** 2 == square:
        return Operation("mul", (Constant(math.isqrt(square)), Operation("abs", (side,))))
    return Operation("slope", (side,), (0, square, 1))


def _beside_constant(size: Node, square: int, sign: int) -> Node:
    """That `size` squared is at least the constant, or at most if the sign is negative."""
    if sign < 0:
        return Operation("atmost", (size, Constant(math.isqrt(square) if square >= 0 else -1)))
    return Operation("atmost", (Constant(math.isqrt(square - 1) + 1 if square > 0 else 0), size))


def _not_negative(p: Polynomial, factors: list[Node]) -> Node:
    leading, slope, rest = _completed(p)
    size = Operation("abs", (_linear(slope, factors),))
    if set(rest) <= {()}:
        return _beside_constant(size, rest.get((), 0), leading)
    square, side = _as_square(rest, factors)
    root = _root(square, side)
    if leading < 0:
        return Operation("atmost", (size, root))
    if math.isqrt(square) ** 2 == square:
        return Operation("atmost", (root, size))
    is_exact = Operation("equal", (side, Constant(0)))
    return Operation("or", (is_exact, Operation("not", (Operation("atmost", (size, root)),))))


def _with_slope(node: Node) -> Node:
    factors: list[Node] = []
    try:
        match node:
            case Operation("isqrt", (square,)):
                return _root(*_as_square(_expanded(square, factors), factors))
            case Operation("atmost", (low, high)):
                return _not_negative(_expanded(Operation("sub", (high, low)), factors), factors)
    except _NotQuadratic:
        pass
    return node


def with_slopes(node: Node) -> Node:
    return rewritten(node, _with_slope)
