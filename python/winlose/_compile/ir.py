"""The IR: structured statements over variables of one word, which the Rust core reads and verifies.

An operation whose result Python would refuse, or that does not fit in a word, ends in "fail". So
does all that would raise. CPython then takes the question over, and gives the true answer or
exception. In a program for a proof a variable is any integer, and "gcd" is an operation.

A variable holds an integer or an object. Objects are made and read only by calls of the runtime.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from winlose._core import Data

WORD = range(-(2**63), 2**63)


class Var(NamedTuple):
    """The first variables are the position's coordinates, and are never assigned."""

    number: int


Operand = Var | int
Ending = Literal["done", "WIN", "DRAW", "LOSS", "beyond", "impossible", "fail"]
Comparison = Literal["lt", "le", "eq", "ne"]
#: Operations that cannot fail. "load" reads entry `left`, always in range, of table `right`.
TotalOp = Literal[
    "copy",
    "load",
    "and",
    "or",
    "xor",
    "min",
    "max",
    "bit_length",
    "bit_count",
    "is_prime",
    Comparison,
]
Op = Literal[TotalOp, "add", "sub", "mul", "floordiv", "mod", "shl", "shr", "isqrt", "gcd"]
_TOTAL = frozenset(get_args(TotalOp))
#: Builtins that do nothing but give a result, and that fail only where Python would not.
_PURE = frozenset(("box", "constant", "new_tuple", "mark", "size"))
WITHOUT_ALLOCATION = frozenset(("box", "unbox", "constant", "mark", "size", "len", "item", "truth"))


@dataclass(frozen=True, slots=True)
class Set:
    """`target = left op right`, with Python's meaning. A unary operation ignores `right`."""

    target: Var
    op: Op
    left: Operand
    right: Operand


@dataclass(frozen=True, slots=True)
class Call:
    """`runtime/builtins.rs` lists the builtins. "constant" takes a constant's number."""

    target: Var
    builtin: str
    arguments: list[Operand]


@dataclass(frozen=True, slots=True)
class If:
    test: Operand
    #: Runs if the test is not zero, and never runs off its end.
    body: "Code"


@dataclass(frozen=True, slots=True)
class Block:
    label: int
    body: "Code"


@dataclass(frozen=True, slots=True)
class Exit:
    #: That of an enclosing block, to whose end it goes.
    label: int


@dataclass(frozen=True, slots=True)
class Loop:
    #: Repeated until it exits or ends.
    body: "Code"


@dataclass(frozen=True, slots=True)
class For:
    """A loop over `range(start, stop, step)`. The step is not zero."""

    counter: Var
    start: Operand
    stop: Operand
    step: Operand
    body: "Code"


#: The file and the line of the statement that makes a move.
Place = tuple[str, int] | None


@dataclass(frozen=True, slots=True)
class Move:
    coordinates: list[Operand]
    place: Place = None


@dataclass(frozen=True, slots=True)
class Marked:
    """A move with a score or an extra turn."""

    coordinates: list[Operand]
    score: Operand
    again: bool
    place: Place = None


@dataclass(frozen=True, slots=True)
class Payoff:
    """Ends a scoring game, before any move, with this much more for the mover."""

    score: Operand


@dataclass(frozen=True, slots=True)
class Split:
    #: The coordinates of each part of the sum that is moved to.
    parts: list[list[Operand]]
    place: Place = None


@dataclass(frozen=True, slots=True)
class End:
    how: Ending


Compound = If | Block | Loop | For
Statement = Set | Call | Compound | Exit | Move | Marked | Payoff | Split | End
Code = list[Statement]


@dataclass(frozen=True, slots=True)
class Program:
    arity: int
    variables: int
    #: Arrays of native 64-bit integers.
    tables: list[bytes]
    #: Ends in "impossible" where `valid` is false, and otherwise runs off its end.
    guard: Code
    #: The moves, in the rule's order. Running off the end is "done".
    body: Code
    objects: "Objects | None" = None


@dataclass(frozen=True, slots=True)
class Objects:
    """What the runtime of a program starts with."""

    constants: list[Data]
    #: Each has one object for its coordinate, no guard, and gives its result by a call.
    functions: list[Program]


def walk(code: Code) -> Iterator[Statement]:
    """Every statement, in the order of the text."""
    pending = code[::-1]
    while pending:
        yield (statement := pending.pop())
        if isinstance(statement, Compound):
            pending += statement.body[::-1]


def may_be_linear(program: Program) -> bool:
    """False for one that makes objects, divides by a variable or plays with bits."""
    steps = (s for s in walk(program.guard + program.body) if isinstance(s, Set))
    return not program.objects and not any(
        s.op in ("shl", "shr", "floordiv", "mod")
        and isinstance(s.right, Var)
        or s.op in ("or", "xor", "bit_count", "is_prime")
        for s in steps
    )


def places_in_loops(code: Code, is_in_loop: bool = False) -> Iterator[Place]:
    """For each move in the order of the text, its place if a loop makes it."""
    for statement in code:
        if isinstance(statement, Move | Marked | Split):
            yield statement.place if is_in_loop else None
        elif isinstance(statement, Compound):
            is_loop = isinstance(statement, Loop | For)
            yield from places_in_loops(statement.body, is_in_loop or is_loop)


def copies(code: Code) -> list[Set]:
    return [s for s in walk(code) if isinstance(s, Set) and s.op == "copy"]


def rewrite(code: Code, replacement: Callable[[Statement], Sequence[Statement]]) -> None:
    """Replaces each statement, at any depth, by some others."""
    code[:] = [new for old in code for new in replacement(old)]
    for statement in code:
        if isinstance(statement, Compound):
            rewrite(statement.body, replacement)


def operands(statement: Statement) -> Sequence[Operand]:
    """What the statement itself reads."""
    match statement:
        case Set():
            return statement.left, statement.right
        case Call():
            return statement.arguments
        case If():
            return (statement.test,)
        case For():
            return statement.start, statement.stop, statement.step
        case Move():
            return statement.coordinates
        case Marked():
            return *statement.coordinates, statement.score
        case Payoff():
            return (statement.score,)
        case Split():
            return [coordinate for part in statement.parts for coordinate in part]
    return ()


def _pure_target(statement: Statement) -> Var | None:
    if isinstance(statement, Set) and statement.op in _TOTAL:
        return statement.target
    return statement.target if isinstance(statement, Call) and statement.builtin in _PURE else None


def remove_dead_code(code: Code) -> None:
    """Drops what cannot fail and is never read."""
    unread: dict[Operand | None, list[Operand]] = {}
    pending: list[Operand] = []
    for statement in walk(code):
        if target := _pure_target(statement):
            unread.setdefault(target, []).extend(operands(statement))
        else:
            pending += operands(statement)
    while pending:
        pending += unread.pop(pending.pop(), ())
    rewrite(code, lambda statement: () if _pure_target(statement) in unread else (statement,))
