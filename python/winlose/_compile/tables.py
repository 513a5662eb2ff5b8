"""Constant lists, tuples, sets and dicts, read at indices that depend on the position."""

import itertools
from collections.abc import Sequence
from typing import cast

from .arithmetic import apply, iterate, select
from .builder import Builder, Label
from .ir import WORD, Operand, Var
from .values import Choice, Fixed, Unsupported, describe, is_constant, is_integer, is_number

SEQUENCES = (list, tuple, range, bytes, bytearray)
CONTAINERS = (*SEQUENCES, set, frozenset, dict)
MAX_ENTRIES = 20_000_000


def pick(b: Builder, options: Sequence[object], index: Operand) -> object:
    """The option at an index that is known to be in range."""
    if not options:
        b.end("fail")
    if isinstance(index, int) or len(options) == 1:
        return options[index if isinstance(index, int) else 0]
    if {int, bool}.issuperset(map(type, options)):
        return b.load(cast(Sequence[int], options), index)
    return Choice(options, index)


def pick_integer(b: Builder, options: Sequence[int], index: Operand) -> Operand:
    return b.operand(pick(b, options, index))


def as_choice(value: object, kinds: tuple[type, ...]) -> Choice | None:
    """The value as a choice among constants of exactly these types."""
    choice = Choice([value], 0) if is_constant(value) else value
    if not isinstance(choice, Choice) or not set(map(type, choice.options)).issubset(kinds):
        return None
    if any(type(o) is range and o[MAX_ENTRIES:] for o in choice.options):
        raise Unsupported(f"a table of more than {MAX_ENTRIES:,} entries")
    return choice


def length(b: Builder, table: Choice) -> Operand:
    lengths = list(map(len, table.options))
    return lengths[0] if len(set(lengths)) == 1 else pick_integer(b, lengths, table.index)


def item(b: Builder, table: Choice, place: Operand) -> object:
    """The item at a place, in the order of iteration, that is known to be in range."""
    starts = [0, *itertools.accumulate(map(len, table.options))][:-1]
    everything = list(itertools.chain.from_iterable(table.options))
    return pick(b, everything, apply(b, "add", place, pick(b, starts, table.index)))


def checked_index(b: Builder, index: object, size: Operand) -> Operand:
    """Counted from the front. One out of range fails."""
    if b.is_unbounded:
        from_the_back = select(b, apply(b, "lt", index, 0), size, 0)
    else:
        from_the_back = apply(b, "and", apply(b, "shr", index, 63), size)
    index = apply(b, "add", index, from_the_back)
    b.fail_if(apply(b, "lt", index, 0))
    b.fail_if(apply(b, "le", size, index))
    return index


def _match(b: Builder, key: object, entry: object) -> list[int] | None:
    """What the key's variables must be for it to equal the entry, if it can."""
    if isinstance(key, Fixed):
        row = cast(Sequence[object], entry)
        if not isinstance(entry, key.kind) or len(row) != len(key.items):
            return None
        parts = [_match(b, *pair) for pair in zip(key.items, row, strict=True)]
        return None if None in parts else [value for part in parts for value in part or ()]
    if is_constant(key):
        return [] if key == entry else None
    if is_integer(entry):
        return [int(entry)] if b.fits(entry) else None
    if type(entry) not in (str, tuple, frozenset, list, type(None)):
        raise Unsupported(f"looking up an integer in a table that holds {describe(entry)}")
    if isinstance(key, Var) and type(entry) is not list:
        b.compared.append((key, entry))
    return None


def _variables(key: object) -> list[Var]:
    if isinstance(key, Fixed) and key.kind is tuple:
        return [variable for part in key.items for variable in _variables(part)]
    if not isinstance(key, Var) and not (
        is_number(key) or type(key) in (str, tuple) or key is None
    ):
        raise Unsupported(f"looking up {describe(key)} in a table")
    return [key] if isinstance(key, Var) else []


def find(b: Builder, table: Choice, key: object) -> Operand:
    """The key's place among the entries of all the options, or −1."""
    asked: list[Operand] = [table.index, *_variables(key)]
    entries = ((i, entry) for i, option in enumerate(table.options) for entry in option)
    rows = {
        (i, *values): place
        for place, (i, entry) in enumerate(entries)
        if (values := _match(b, key, entry)) is not None
    }
    if not rows:
        return -1

    def search(done: Label) -> object:
        # The key becomes one integer, with a digit for each of its variables.
        code: Operand = 0
        codes, span = [0] * len(rows), 1
        for operand, column in zip(asked, zip(*rows, strict=True), strict=True):
            low, high = min(column), max(column)
            span *= high - low + 1
            if span not in WORD:
                raise Unsupported("a table whose keys spread over more than 63 bits")
            b.leave_if(apply(b, "lt", operand, low), done, -1)
            b.leave_if(apply(b, "lt", high, operand), done, -1)
            digit = apply(b, "sub", operand, low)
            code = apply(b, "add", digit, apply(b, "mul", code, high - low + 1))
            codes = [c * (high - low + 1) + v - low for c, v in zip(codes, column, strict=True)]
        places = dict(zip(codes, rows.values(), strict=True))
        if span <= 16 * len(rows) + 1024:
            return pick(b, [places.get(c, -1) for c in range(span)], code)
        return _bisect(b, dict(sorted(places.items())), code)

    def compare(done: Label) -> int:
        for row, place in rows.items():
            is_equal: Operand = True
            for operand, value in zip(asked, row, strict=True):
                is_equal = apply(b, "and", is_equal, apply(b, "eq", operand, value))
            b.leave_if(is_equal, done, place)
        return -1

    # A solver reasons better about equations than about digits and bisection.
    return b.operand(b.block(compare if b.is_unbounded else search))


def _bisect(b: Builder, places: dict[int, int], code: Operand) -> object:
    def halve(done: Label, low: Var, high: Var) -> tuple[object, ...]:
        middle = apply(b, "shr", apply(b, "add", low, high), 1)
        b.leave_if(apply(b, "eq", middle, low), done, low)
        is_before = apply(b, "lt", code, b.load(places, middle))
        return select(b, is_before, low, middle), select(b, is_before, middle, high)

    slot = iterate(b, halve, 0, len(places))
    is_there = apply(b, "eq", b.load(places, slot), code)
    return select(b, is_there, b.load(places.values(), slot), -1)


def dict_value(b: Builder, table: Choice, place: Operand) -> object:
    """The value at a place that `find` gave. An absent key fails."""
    b.fail_if(apply(b, "lt", place, 0))
    return pick(b, [value for option in table.options for value in option.values()], place)
