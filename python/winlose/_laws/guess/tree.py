"""A law as an expression tree, and what each operation means on integers of any size."""

import dataclasses
import math
import operator
from collections.abc import Callable, Sequence
from typing import Literal

# fmt: off
Op = Literal[
    "add", "sub", "mul", "div", "mod", "distance", "min", "max", "xor", "bitand", "bitor", "gcd",
    "abs", "isqrt", "lowbit", "oddpart", "bitlength", "bitcount", "zeckendorf", "leadingdigit",
    "slope", "lookup", "equal", "atmost", "boundary", "residue", "prime", "square", "fibonacci",
    "power", "not", "and", "or", "differ", "if",
]
# fmt: on
#: The strong test to these bases is exact below 3 × 10²⁴.
PRIME_BASES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)


@dataclasses.dataclass(frozen=True)
class Coordinate:
    #: Its place among all the coordinates that the law takes.
    index: int
    name: str


@dataclasses.dataclass(frozen=True)
class Constant:
    value: int


@dataclasses.dataclass(frozen=True)
class Operation:
    op: Op
    args: tuple["Node", ...]
    #: What picks one operation out of a family: a base, a slope, a modulus and its residues.
    numbers: tuple[int, ...] = ()


Node = Coordinate | Constant | Operation


def _least_fibonacci_term(x: int) -> int:
    small, large, least = 1, 2, 0
    while large <= x:
        small, large = large, small + large
    while x > 0:
        if small <= x:
            x, least = x - small, small
        small, large = large - small, small
    return least


def _leading_digit(x: int, base: int) -> int:
    while x >= base:
        x //= base
    return x


def _is_below_line(a: int, b: int, p: int, d: int, q: int) -> bool:
    """`a ≤ b(p + √d) / q`, without a root."""
    gap = q * a - p * b
    return gap * abs(gap) <= d * b**2 if d else gap <= 0


def _is_prime(x: int) -> bool:
    twos = (x - 1 & 1 - x).bit_length() - 1
    return x > 1 and all(
        x == base
        or pow(base, x - 1 >> twos, x) == 1
        or any(pow(base, x - 1 >> i, x) == x - 1 for i in range(1, twos + 1))
        for base in PRIME_BASES
    )


def _is_square(x: int) -> bool:
    return x >= 0 and math.isqrt(x) ** 2 == x


#: Each takes the arguments and then the numbers. A guess calls them, and a proof translates them.
MEANINGS: dict[Op, Callable[..., int]] = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a // b,
    "mod": lambda a, b: a % b,
    "distance": lambda a, b: abs(a - b),
    "min": min,
    "max": max,
    "xor": lambda a, b: a ^ b,
    "bitand": lambda a, b: a & b,
    "bitor": lambda a, b: a | b,
    "gcd": math.gcd,
    "abs": abs,
    "isqrt": math.isqrt,
    "lowbit": lambda x: x & -x,
    "oddpart": lambda x: x // (x & -x or 1),
    "bitlength": lambda x: x.bit_length(),
    "bitcount": lambda x: x.bit_count(),
    "zeckendorf": _least_fibonacci_term,
    "leadingdigit": _leading_digit,
    "slope": lambda x, p, d, q: (p * x + (math.isqrt(d * x**2) if d else 0)) // q,
    "lookup": lambda x, *entries: entries[x % len(entries)],
    "equal": lambda a, b: a == b,
    "atmost": lambda a, b: a <= b,
    "boundary": _is_below_line,
    "residue": lambda x, modulus, *residues: x % modulus in residues,
    "prime": _is_prime,
    "square": _is_square,
    "fibonacci": lambda x: x >= 0 and (_is_square(5 * x * x - 4) or _is_square(5 * x * x + 4)),
    "power": lambda x, base: any(base**k == x for k in range(x.bit_length())),
    "not": lambda a: not a,
    "differ": lambda a, b: a != b,
}


def as_conditional(node: Operation) -> tuple[Node, ...] | None:
    """The test and both branches of what evaluates only the arguments that it needs."""
    match node.op, node.args:
        case "and", (left, right):
            return left, right, Constant(False)
        case "or", (left, right):
            return left, Constant(True), right
    return node.args if node.op == "if" else None


def evaluator(node: Node) -> Callable[[Sequence[int]], int]:
    """The node's value, as a function of all the coordinates."""
    if isinstance(node, Coordinate):
        return operator.itemgetter(node.index)
    if isinstance(node, Constant):
        return lambda at: node.value
    if conditional := as_conditional(node):
        test, yes, no = map(evaluator, conditional)
        return lambda at: yes(at) if test(at) else no(at)
    meaning, numbers = MEANINGS[node.op], node.numbers
    first, *others = map(evaluator, node.args)
    if not others:
        return lambda at: meaning(first(at), *numbers)
    [second] = others
    return lambda at: meaning(first(at), second(at), *numbers)
