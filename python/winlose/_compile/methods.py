"""The methods of containers, in a program that has a heap."""

import re

from . import containers, objects, sequences
from .arithmetic import apply
from .builder import Builder
from .heap import BUILTINS, box, call, change, sequence
from .sequences import as_object, each
from .values import Boxed, Callback, Consumer, Stream, Unsupported, describe, make_tuple

_CHANGING = re.compile(
    r"(append|pop)(left)?|extend|insert|reverse|remove|clear|add|discard|.*update"
)
#: Those whose arguments are iterables, and so may be generators.
_ITERATING = re.compile(r"join|union|intersection.*|.*difference.*|is(subset|superset|disjoint)")
_OTHERS = ("sort", "keys", "values", "items", "bit_length", "bit_count", "_replace")


def exists(name: str) -> bool:
    return f".{name}" in BUILTINS or name in _OTHERS


def text(b: Builder, value: object) -> Boxed:
    """The value, which must be a string."""
    whole = box(b, value)
    b.fail_if(apply(b, "ne", call(b, "kind", whole), objects.KINDS[str]))
    return whole


def _view(b: Builder, name: str, table: object) -> Stream:
    """Each value is read when the loop comes to it, as it may have changed."""
    whole = box(b, table)
    call(b, "keys", whole)

    def take(consume: Consumer, key: object) -> None:
        if name == "keys":
            return consume(key)
        value = call(b, "item", whole, key)
        consume(value if name == "values" else make_tuple([key, value]))

    return Stream(lambda consume: each(b, whole, lambda key: take(consume, key)))


def _replaced(b: Builder, owner: object, changes: dict[str, object]) -> object:
    record = box(b, owner)
    items = call(b, "list", record)
    for name, value in changes.items():
        call(b, "set_item", items, objects.field_place(b, record, name), value)
    return call(b, "record", call(b, "tuple", items), call(b, "class", record))


def method(
    b: Builder, receiver: object, name: str, args: list[object], keywords: dict[str, object]
) -> object:
    match name, args:
        case "sort", [] if keywords.keys() <= {"key", "reverse"}:
            key = keywords.get("key")
            assert key is None or isinstance(key, Callback)
            b.changes += 1
            containers.sort(b, box(b, receiver), key, keywords.get("reverse", False))
            return None
        case "_replace", []:
            return _replaced(b, receiver, keywords)
        case _ if keywords:
            raise Unsupported(f"keywords in a call of .{name}")
        case "keys" | "values" | "items", []:
            return _view(b, name, receiver)
        case "extend" | "update", [more] if sequences.is_looped(more):
            # A generator sees what has been added so far.
            whole = box(b, receiver)
            each(b, more, lambda item: change(b, f".{name}", whole, sequence(b, tuple, (item,))))
            return None
    if f".{name}" not in BUILTINS:
        raise Unsupported(f"the method .{name} of {describe(receiver)}")
    if _ITERATING.fullmatch(name):
        args = [as_object(b, arg) for arg in args]
    changes = name == "setdefault" or _CHANGING.fullmatch(name)
    return (change if changes else call)(b, f".{name}", receiver, *args)
