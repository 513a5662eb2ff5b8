"""What an expression can stand for while a rule is translated.

An integer is a `Var` or a Python int. Any other object that is not a `Partial` is a constant.
"""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeGuard

from winlose._model.move import Move

from .ir import Operand, Var

Consumer = Callable[[object], None]
#: The longest tuple or list whose items are kept in variables.
MAX_FIXED = 64


class Unsupported(Exception):
    """The argument names a construct outside the subset."""

    #: The file and line, filled in by the innermost piece of syntax that lets it through.
    place: tuple[str, int] | None = None
    #: A line within that piece of syntax, if not its first.
    line: int | None = None


@dataclasses.dataclass(frozen=True, eq=False)
class Partial:
    """A value that is only partly known."""


@dataclasses.dataclass(frozen=True, eq=False)
class Boxed(Partial):
    """An object in the heap, of any type."""

    word: Var
    #: The constant that it was made from, if any.
    constant: object = None


@dataclasses.dataclass(frozen=True, eq=False)
class Spread(Partial):
    """All the positional arguments of a call, as a tuple of unknown length."""

    items: Boxed


@dataclasses.dataclass(frozen=True, eq=False)
class Slice(Partial):
    start: object
    stop: object
    step: object


@dataclasses.dataclass(frozen=True, eq=False)
class Fixed(Partial):
    """A tuple, or a list that may no longer be changed, of known length."""

    items: tuple[object, ...]
    kind: type = tuple
    #: The list that this is a copy of, which the rule may go on to change.
    origin: "ListRef | None" = None


@dataclasses.dataclass(frozen=True, eq=False)
class ListRef(Partial):
    """A list of known length. The environment holds its items, under this object."""


@dataclasses.dataclass(frozen=True, eq=False)
class Choice(Partial):
    """One of several constants."""

    options: Sequence[Any]
    index: Operand


@dataclasses.dataclass(frozen=True, eq=False)
class Range(Partial):
    start: Operand
    stop: Operand
    step: Operand


@dataclasses.dataclass(frozen=True, eq=False)
class Stream(Partial):
    """Items that can only be iterated over."""

    #: Emits the loop, with the consumer's code as its body.
    each: Callable[[Consumer], object]
    #: `list` or `tuple`; None for an iterator, which can be read only once.
    kind: type | None = None
    #: Gives the items without a loop, or None if their number is not known.
    listed: Callable[[], list[object] | None] = lambda: None
    #: It reads nothing that could change, so it gives the same items whenever it is run.
    is_settled: bool = False
    is_generator: bool = False
    #: For a generator function, like `each`, but also handing on the syntax of each `return`.
    run: Callable[[Consumer, Callable[..., object]], object] | None = None


@dataclasses.dataclass(frozen=True, eq=False)
class Method(Partial):
    receiver: object
    name: str


@dataclasses.dataclass(frozen=True, eq=False)
class SumOf(Partial):
    parts: tuple[object, ...]


@dataclasses.dataclass(frozen=True, eq=False)
class MoveOf(Partial):
    """A `Move`, without its name."""

    position: object
    score: object = 0
    again: object = False
    #: Otherwise the rule may hold the bare position, so it can only be yielded.
    is_sure: bool = True

    @property
    def fields(self) -> tuple[object, object, object]:
        return self.position, self.score, self.again


@dataclasses.dataclass(frozen=True, eq=False)
class SquareRoot(Partial):
    """A float, on its way to `int`."""

    square: Operand


@dataclasses.dataclass(frozen=True, eq=False)
class BinaryText(Partial):
    """`bin(number)`, on its way to `.count("1")`."""

    number: Operand


@dataclasses.dataclass(frozen=True, eq=False)
class Unusable(Partial):
    """What a variable holds when that cannot be expressed. Only reading it is refused."""

    reason: str


@dataclasses.dataclass(frozen=True, eq=False)
class Callback(Partial):
    """A function given to a builtin."""

    call: Callable[..., object]


def is_number(value: object) -> TypeGuard[Operand]:
    return type(value) in (Var, int, bool)


def is_integer(value: object) -> TypeGuard[int]:
    return type(value) in (int, bool)


def is_constant(value: object) -> bool:
    return not isinstance(value, Var | Partial)


def is_iterator(value: object) -> TypeGuard[Stream]:
    return isinstance(value, Stream) and value.kind is None


def is_settled(value: object) -> bool:
    """Whether nothing that the rule does later can change the value."""
    if isinstance(value, Fixed):
        return all(map(is_settled, value.items))
    if isinstance(value, Stream):
        return value.is_settled
    if isinstance(value, SumOf):
        return all(map(is_settled, value.parts))
    if isinstance(value, MoveOf):
        return all(map(is_settled, value.fields))
    return not isinstance(value, Partial) or isinstance(value, Range | Choice)


def is_move(value: object) -> bool:
    return type(value) in (Move, MoveOf)


def as_move(value: object) -> MoveOf:
    """Anything but a `Move` is taken for a position."""
    if type(value) is Move:
        return MoveOf(value.position, value.score, value.again)
    return value if isinstance(value, MoveOf) else MoveOf(value, is_sure=False)


def describe(value: object) -> str:
    if isinstance(value, Choice):
        return " or ".join(sorted({describe(option) for option in value.options[:100]}))
    if isinstance(value, Fixed | Stream):
        length = "" if isinstance(value, Fixed) else " of unknown length"
        return f"a {value.kind.__name__}{length}" if value.kind else "an iterator"
    names: dict[type, str] = {Var: "int", ListRef: "list", SquareRoot: "float", BinaryText: "str"}
    names |= {Boxed: "value that depends on the position", Spread: "`*` of unknown length"}
    names |= {MoveOf: "Move"}
    name = (names | {Range: "range", SumOf: "Sum"}).get(type(value), type(value).__name__)
    return f"{'an' if name[0] in 'aeiouAEIO' else 'a'} {name}"


def storable(items: Iterable[object]) -> tuple[object, ...]:
    items = tuple(items)
    if any(map(is_iterator, items)):
        raise Unsupported("an iterator kept anywhere but in one variable")
    return items


def make_tuple(items: Iterable[object]) -> object:
    items = storable(items)
    return items if all(map(is_constant, items)) else Fixed(items)
