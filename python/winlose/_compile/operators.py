"""Python's binary operators, for every kind of value."""

import operator

from . import sequences
from .arithmetic import apply, fold
from .builder import Builder
from .heap import call, change
from .ir import Op
from .values import MAX_FIXED, Boxed, Unsupported, describe, is_number

#: Those that sequences or sets have too.
_OVERLOADED = ("add", "sub", "mul", "and", "or", "xor")


def binary(b: Builder, name: Op, left: object, right: object, is_in_place: bool = False) -> object:
    if is_number(left) and is_number(right):
        return apply(b, name, left, right)
    if name == "mul" and type(left) is int:
        left, right = right, left
    row, other = sequences.fixed(b, left), sequences.fixed(b, right)
    if row and name == "add" and other and row.kind is other.kind:
        return sequences.remade(b, row.kind, row.items + other.items)
    if row and name == "mul" and type(right) is int and abs(right) <= MAX_FIXED:
        return sequences.remade(b, row.kind, row.items * right)
    if b.heap:
        return _at_run_time(b, name, left, right, is_in_place)
    if name == "add" and (kind := sequences.kind_of(left)) and kind is sequences.kind_of(right):
        return sequences.concatenated(b, kind, left, right)
    raise Unsupported(f"arithmetic on {describe(left)} and {describe(right)}")


def _at_run_time(b: Builder, name: Op, left: object, right: object, is_in_place: bool) -> object:
    if type(left) is str and name in ("add", "mul"):
        is_short = type(right) is int and right <= MAX_FIXED
        if type(right) is str or is_short:
            return fold(b, getattr(operator, name), left, right)
    if name not in _OVERLOADED or (name != "mul" and (is_number(left) or is_number(right))):
        return apply(b, name, left, right)
    if is_in_place and not is_number(left) and type(left) is not str:
        return change(b, name, left, sequences.as_object(b, right), 1)
    result: Boxed = call(b, name, left, right, 0)
    return result
