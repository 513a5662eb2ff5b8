"""Automata for the functions that are about a number's digits."""

import math
from collections.abc import Callable, Sequence

from winlose._core import Automaton
from winlose._model.formula import Node, Op, Operation, Recognised, walk
from winlose._model.numeration import BINARY, ZECKENDORF, Numeration

from .logic import Logic, NotAutomatic

#: An automaton can tell their residues, and compare them with constants, but not give them.
COUNTED: frozenset[Op] = frozenset(("bitlength", "bitcount", "oddpart"))
_BINARY = COUNTED | {"xor", "bitand", "bitor", "lowbit"}


def for_root(square: int) -> Numeration:
    """The numeration whose places grow by a number that is made of this root."""
    for c in range(1, 7):
        if math.isqrt(product := square * (c * c + 4)) ** 2 == product:
            return Numeration(c, 1)
    raise NotAutomatic(f"multiples of the root of {square}")


def _least_root(base: int) -> int:
    return next(r for r in range(2, base + 1) if r ** round(math.log(base, r)) == base)


def needed_by(node: Node) -> Numeration | None:
    """The numeration that its own operation needs."""
    match node:
        case Recognised():
            return node.numeration
        case Operation(op) if op in _BINARY:
            return BINARY
        case Operation("zeckendorf" | "fibonacci"):
            return ZECKENDORF
        case Operation("power", _, (base,)):
            return Numeration(_least_root(base))
        case Operation("leadingdigit", _, (base,)):
            return Numeration(base)
        case Operation("slope" | "boundary", _, (_, square, _)) if square:
            return for_root(square)
    return None


def numeration_for(*nodes: Node) -> Numeration:
    return next(filter(None, (needed_by(inner) for n in nodes for inner in walk(n))), BINARY)


def counted(logic: Logic, op: Op, track: int, cap: int, period: int) -> Automaton:
    """Its output is exact below `cap`, and from there on is right modulo `period`."""

    def step(state: tuple[int, int], bit: int) -> tuple[int, int]:
        number, result = state
        if op == "oddpart":
            number = abridged(2 * number + bit)
            return number, number if bit else result
        return 0, abridged(result + (bit or (op == "bitlength" and result > 0)))

    def abridged(x: int) -> int:
        return x if x < cap else cap + (x - cap) % period

    if cap + period > 256:
        raise NotAutomatic("a count of bits beside so large a constant")
    return logic.machine([track], (0, 0), step, lambda state: state[1])


def bitwise(
    logic: Logic, how: Callable[[int, int], int], flips: tuple[int, int], tracks: Sequence[int]
) -> Automaton:
    """That `how` makes the third number of the others. A flipped one is held by its complement."""

    def step(_: int, x: int, y: int, z: int) -> int | None:
        return 0 if z ^ how(*flips) == how(x ^ flips[0], y ^ flips[1]) else None

    return logic.machine(tracks, 0, step, lambda _: 1)


def is_power(logic: Logic, track: int, zeros: int) -> Automaton:
    """That the digits are a 1, and then a multiple of so many zeros."""

    def step(read: int, digit: int) -> int | None:
        if read < 0:
            return digit - 1 if digit <= 1 else None
        return None if digit else (read + 1) % zeros

    return logic.machine([track], -1, step, lambda read: read == 0)


def leading_digit(logic: Logic, track: int) -> Automaton:
    return logic.machine([track], 0, lambda first, digit: first or digit, int)


def least_term(logic: Logic, x: int, y: int) -> Automaton:
    """That y is the last 1 of x."""

    def step(state: str, a: int, b: int) -> str | None:
        if b > a or (state == "past" and a):
            return None
        return "past" if b else "due" if a else state

    return logic.machine([x, y], "zero", step, lambda state: state != "due")


def shift(logic: Logic, x: int, y: int) -> Automaton:
    """That y is x with a 0 after it."""
    return logic.machine([x, y], 0, lambda due, a, b: b if a == due else None, lambda due: due == 0)


def shift_overshoots(logic: Logic, track: int) -> Automaton:
    """That the shift exceeds θ times the number, θ being the places' ratio in the limit.

    It is off by less than 1. The errors of the places alternate, and the lowest one outweighs all.
    """
    sign = 1 if logic.numeration == ZECKENDORF else -1
    return logic.machine([track], 0, lambda last, d: sign if d else -last, lambda last: last > 0)
