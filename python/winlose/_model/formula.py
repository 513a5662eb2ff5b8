"""A law as an expression tree, and what each operation means on integers of any size."""

import dataclasses
import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

from .errors import LimitError
from .numeration import Numeration
from .primes import is_prime
from .text import brief

# fmt: off
Op = Literal[
    "add", "sub", "mul", "div", "mod", "distance", "min", "max", "xor", "bitand", "bitor", "gcd",
    "abs", "isqrt", "lowbit", "oddpart", "bitlength", "bitcount", "zeckendorf", "leadingdigit",
    "slope", "lookup", "equal", "atmost", "boundary", "residue", "prime", "square", "fibonacci",
    "power", "primefactors", "distinctfactors", "not", "and", "or", "differ", "if",
]
# fmt: on


@dataclasses.dataclass(frozen=True)
class Coordinate:
    #: Its place among all the coordinates that the law takes.
    index: int
    name: str = dataclasses.field(default="", compare=False)


@dataclasses.dataclass(frozen=True)
class Constant:
    value: int


@dataclasses.dataclass(frozen=True)
class Operation:
    op: Op
    args: tuple["Node", ...]
    #: What picks one operation out of a family: a base, a slope, a modulus and its residues.
    numbers: tuple[int, ...] = ()


@dataclasses.dataclass(frozen=True)
class Recognised:
    """The output of an automaton that reads the digits of its arguments, the highest first."""

    args: tuple["Node", ...]
    numeration: Numeration
    #: For each state, the next for each letter. It starts in state 0.
    rows: tuple[tuple[int, ...], ...]
    outputs: tuple[int, ...]
    #: Its outputs stand for False and True.
    is_test: bool

    def output(self, *numbers: int) -> int:
        if min(numbers) < 0:
            raise ValueError(f"an automaton reads natural numbers, not {min(numbers)}")
        state, most, radix = 0, max(numbers), self.numeration.radix
        for digits in zip(*(self.numeration.digits(x, most) for x in numbers), strict=True):
            state = self.rows[state][sum(d * radix**track for track, d in enumerate(digits))]
        return self.outputs[state]


@dataclasses.dataclass(frozen=True)
class Feature:
    """A number that is read off a list, a string or a set."""

    #: In Python. `{0}`, `{1}` and so on stand for the arguments.
    code: str
    words: str
    args: tuple[Coordinate, ...]

    def function(self) -> Callable[..., int]:
        names = [f"_{place}" for place in range(len(self.args))]
        source = f"lambda {', '.join(names)}: {self.code.format(*names)}"
        function: Callable[..., int] = eval(source, dict(FEATURE_NAMES))
        return function


#: What the code of a feature may use, beside Python's builtins.
FEATURE_NAMES = {"reduce": functools.reduce, "xor": operator.xor, "groupby": itertools.groupby}
Node = Coordinate | Constant | Operation | Recognised | Feature


def walk(node: Node) -> Iterator[Node]:
    yield node
    for arg in getattr(node, "args", ()):
        yield from walk(arg)


def operands(node: Node, op: Op) -> list[Node]:
    """What a chain of this operation joins."""
    is_chain = isinstance(node, Operation) and node.op == op
    return (
        [x for arg in getattr(node, "args", ()) for x in operands(arg, op)] if is_chain else [node]
    )


def rewritten(node: Node, change: Callable[[Node], Node]) -> Node:
    """With each part changed, from the leaves up."""
    if isinstance(node, Operation | Recognised):
        node = dataclasses.replace(node, args=tuple(rewritten(arg, change) for arg in node.args))
    return change(node)


def _joined(op: Op, nodes: list[Node], neutral: Node) -> Node:
    """In a balanced tree, so that long lists do not nest deeply."""
    if len(nodes) <= 1:
        return nodes[0] if nodes else neutral
    half = len(nodes) // 2
    return Operation(op, (_joined(op, nodes[:half], neutral), _joined(op, nodes[half:], neutral)))


def all_of(tests: Iterable[Node]) -> Node:
    return _joined("and", list(tests), Constant(True))


def any_of(tests: Iterable[Node]) -> Node:
    return _joined("or", list(tests), Constant(False))


def negation(test: Node) -> Node:
    return Operation("not", (test,))


def weighted(terms: Iterable[tuple[int, Node]], constant: int = 0) -> Node:
    parts = [x if w == 1 else Operation("mul", (Constant(w), x)) for w, x in terms if w]
    return _joined("add", parts + [Constant(constant)] * bool(constant), Constant(0))


def prime_factors(x: int) -> list[int]:
    """With their repeats. A number below 2 has none."""
    factors, trial = [], 2
    while x > 1 and not is_prime(x):
        while x % trial:
            trial += 1
            if trial > 10**7:
                raise LimitError(f"{brief(x)} has no factor below 10**7, and is too hard to split")
        factors.append(trial)
        x //= trial
    return factors + [x] * (x > 1)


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
    "prime": is_prime,
    "primefactors": lambda x: len(prime_factors(x)),
    "distinctfactors": lambda x: len(set(prime_factors(x))),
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


def evaluator(node: Node) -> Callable[[Any], int]:
    """The node's value, as a function of all the coordinates."""
    if isinstance(node, Coordinate):
        return operator.itemgetter(node.index)
    if isinstance(node, Constant):
        return lambda at: node.value
    if not isinstance(node, Operation):
        whole = node.output if isinstance(node, Recognised) else node.function()
        parts = list(map(evaluator, node.args))
        return lambda at: whole(*(part(at) for part in parts))
    if conditional := as_conditional(node):
        test, yes, no = map(evaluator, conditional)
        return lambda at: yes(at) if test(at) else no(at)
    meaning, numbers = MEANINGS[node.op], node.numbers
    first, *others = map(evaluator, node.args)
    if not others:
        return lambda at: meaning(first(at), *numbers)
    [second] = others
    return lambda at: meaning(first(at), second(at), *numbers)
