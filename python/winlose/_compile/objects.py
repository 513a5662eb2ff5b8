"""Iteration, unpacking, slices and fields of values whose types show only when the rule runs."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from .arithmetic import apply
from .builder import Builder, Label
from .heap import box, call
from .values import Boxed, Consumer, Slice, Stream, Unsupported

P = ParamSpec("P")
T = TypeVar("T")
Operation = Callable[Concatenate[Builder, P], T]
#: More turns than any loop over an object makes.
_ENDLESS = 2**60
#: What the builtin "kind" gives. A named tuple is the last kind that has a length and an order.
KINDS: dict[type, int] = {int: -1, tuple: 0, str: 1, list: 2, frozenset: 6, set: 7, dict: 8}
RECORD = 4


def or_else(dynamic: Operation[P, T]) -> Callable[[Operation[P, T]], Operation[P, T]]:
    """Leaves to the runtime what the decorated operation cannot work out, if there is a heap."""

    def decorate(static: Operation[P, T]) -> Operation[P, T]:
        @functools.wraps(static)
        def either(b: Builder, /, *values: P.args, **keywords: P.kwargs) -> T:
            if not b.heap or any(isinstance(value, Stream) for value in values):
                return static(b, *values, **keywords)
            if not any(isinstance(value, Boxed | Slice) for value in values):
                try:
                    return static(b, *values, **keywords)
                except Unsupported:
                    pass
            return dynamic(b, *values, **keywords)

        return either

    return decorate


def count_up(b: Builder, turn: Callable[[Label, object], object]) -> None:
    """Repeats `turn` with 0, 1, 2, … until it leaves by its label."""
    counter = b.new_variable()
    b.block(lambda done: b.repeat(lambda: turn(done, counter), (counter, 0, _ENDLESS, 1)))


def each(b: Builder, value: object, consume: Consumer) -> None:
    whole = box(b, value)
    items, size = call(b, "iterated", whole), call(b, "size", whole)

    def turn(done: Label, place: object) -> None:
        # The body may lengthen a list, but Python lets no other container change its size.
        b.leave_if(apply(b, "le", call(b, "len", items), place), done)
        changes = b.changes
        consume(call(b, "item", items, place))
        if b.changes != changes:
            b.fail_if(apply(b, "ne", size, call(b, "size", whole)))

    count_up(b, turn)


def unpacked(b: Builder, whole: Boxed, count: int, star: int | None = None) -> list[object]:
    """The values of so many targets, of which the one at `star` takes a list."""
    items = call(b, "iterated", whole)
    size = call(b, "len", items)
    if star is None:
        b.fail_if(apply(b, "ne", size, count))
        return [call(b, "item", items, place) for place in range(count)]
    b.fail_if(apply(b, "lt", size, count - 1))
    after = range(star + 1 - count, 0)
    middle = call(b, "list", call(b, "slice", items, star, after.start or None))
    return [*(call(b, "item", items, i) for i in range(star)), middle] + [
        call(b, "item", items, i) for i in after
    ]


def subscript(b: Builder, container: object, index: object) -> object:
    if not isinstance(index, slice | Slice):
        return call(b, "item", container, index)
    step = () if index.step is None else (index.step,)
    return call(b, "slice", container, index.start, index.stop, *step)


def has_field(b: Builder, name: str) -> bool:
    return bool(b.heap) and any(name in kind._fields for kind in b.records)


def field_place(b: Builder, record: Boxed, name: str) -> object:
    """Where the field lies in a named tuple. One that lacks it fails."""
    places = [k._fields.index(name) if name in k._fields else -1 for k in b.records]
    place = b.load([-1, *places], call(b, "class", record))
    b.fail_if(apply(b, "lt", place, 0))
    return place


def field(b: Builder, owner: object, name: str) -> object:
    record = box(b, owner)
    return call(b, "item", record, field_place(b, record, name))


def member(b: Builder, record: Boxed, name: str) -> object | None:
    """The function or property of that name, if just one class of named tuples has it."""
    owners = [kind for kind in b.records if hasattr(kind, name) and not hasattr(tuple, name)]
    if len(owners) != 1:
        return None
    b.fail_if(apply(b, "ne", call(b, "class", record), b.records.index(owners[0]) + 1))
    found: object = next(vars(k)[name] for k in owners[0].__mro__ if name in vars(k))
    return found
