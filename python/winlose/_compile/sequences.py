"""Iteration, indexing, comparison and truth, for every kind of value."""

import functools
import operator
from collections.abc import Callable, Collection, Iterable

from . import objects, tables
from .arithmetic import apply, fold, is_positive, negation
from .builder import Builder, Label
from .heap import box, call, holds_objects
from .ir import Comparison, Operand, Var
from .objects import or_else
from .values import (
    MAX_FIXED,
    BinaryText,
    Boxed,
    Choice,
    Consumer,
    Fixed,
    ListRef,
    Range,
    Stream,
    Unsupported,
    Unusable,
    describe,
    is_constant,
    is_number,
    is_settled,
    make_tuple,
)

#: A loop over constants is unrolled if it is this short, which makes its variable a constant.
MAX_UNROLLED = 12
_PLAIN = (*tables.CONTAINERS, int, bool, float, str, type(None))


def usable(value: object) -> object:
    if isinstance(value, Unusable):
        raise Unsupported(value.reason)
    return value


def is_plain(value: object) -> bool:
    """A constant whose operations run none of the user's code."""
    return type(value) in _PLAIN


def fixed(b: Builder, value: object) -> Fixed | None:
    """The value as a tuple or list of known length."""
    if isinstance(value, ListRef):
        value = usable(b.env.get(value, Unusable("a list that depends on the path taken")))
    if isinstance(value, Fixed):
        return value
    table = tables.as_choice(value, (tuple, list))
    if table and len({(type(row), len(row)) for row in table.options}) == 1:
        first = table.options[0]
        if len(first) <= MAX_FIXED:
            columns = zip(*table.options, strict=True)
            return Fixed(tuple(tables.pick(b, list(c), table.index) for c in columns), type(first))
    return None


def listed(b: Builder, value: object, most: int = MAX_FIXED) -> list[object] | None:
    """The items, if their number is known. `most` limits that of a constant."""
    if isinstance(value, Stream):
        return b.attempt(value.listed, lambda items: items is not None)
    if is_plain(value) and isinstance(value, Collection):
        is_long = value[most:] if type(value) is range else len(value) > most
        return None if is_long else list(value)
    if is_constant(value):
        return None
    row = fixed(b, value)
    return list(row.items) if row else None


def items_of(b: Builder, value: object, use: str) -> list[object]:
    items = listed(b, value)
    if items is None:
        raise Unsupported(f"{use} {describe(value)}, where the length must be fixed and small")
    return items


def remade(b: Builder, kind: type, items: Iterable[object]) -> object:
    return b.new_list(items) if kind is list else make_tuple(items)


def iterable(b: Builder, value: object) -> object:
    """The value, checked now since Python calls `iter` even on what is never read."""
    if isinstance(value, Boxed):
        call(b, "len", value)
    is_made = isinstance(value, Stream | ListRef | Fixed | Range | Boxed | BinaryText)
    options = value.options if isinstance(value, Choice) else [value]
    are_containers = all(isinstance(option, (*tables.CONTAINERS, str)) for option in options)
    if isinstance(value, Var) or not (is_made or are_containers):
        raise Unsupported(f"iterating over {describe(usable(value))}")
    return value


def kind_of(value: object) -> type | None:
    """`list` or `tuple`, if the value is one."""
    if isinstance(value, Fixed | Stream):
        return value.kind
    if isinstance(value, ListRef):
        return list
    kinds = set(map(type, value.options if isinstance(value, Choice) else [value]))
    return kinds.pop() if kinds in ({list}, {tuple}) else None


def lasting(b: Builder, item: object) -> object:
    """An item of a list that is never built. Each reading makes it anew, so it must not change."""
    if not is_settled(item := b.frozen(item)):
        raise Unsupported(f"{describe(item)} inside a list of unknown length")
    return item


def built(b: Builder, source: Stream, kind: type) -> Stream:
    """A list or tuple whose loop is emitted where it is read. `source` must be settled."""

    def loop(consume: Consumer) -> None:
        source.each(lambda item: consume(lasting(b, item)))

    # Python builds it whole and at once, so anything in it that could raise is tried now.
    risks = b.risks
    b.attempt(lambda: loop(lambda _: None), lambda _: b.risks > risks)
    return Stream(loop, kind, is_settled=True)


def concatenated(b: Builder, kind: type, *parts: object) -> Stream:
    # The outer lists are copied, so only those inside them must stay as they are.
    rows = [fixed(b, part) if isinstance(part, ListRef | Fixed) else part for part in parts]
    copies = [b.frozen(Fixed(row.items) if isinstance(row, Fixed) else row) for row in rows]
    if not all(map(is_settled, copies)):
        raise Unsupported("joining lists of functions")

    def loop(consume: Consumer) -> None:
        for part in copies:
            each(b, part, consume)

    return Stream(loop, kind, is_settled=True)


def as_range(b: Builder, value: object) -> Range | None:
    if type(value) is range:
        return Range(b.operand(value.start), b.operand(value.stop), b.operand(value.step))
    return value if isinstance(value, Range) else None


def each(b: Builder, value: object, consume: Consumer) -> None:
    """Emits a loop over the value."""
    if isinstance(value, Stream):
        value.each(consume)
        return
    if isinstance(value, ListRef):
        # The body may change the list, so it is read afresh at each step.
        place = 0
        while place < len(items := items_of(b, value, "iterating over")):
            consume(items[place])
            place += 1
        return
    most = MAX_FIXED if type(value) is str else min(MAX_UNROLLED, MAX_FIXED // b.copies)
    short = None if isinstance(value, Choice) else listed(b, value, most)
    if short is not None:
        copies = b.copies
        b.copies *= len(short) or 1
        try:
            for item in short:
                consume(item)
        finally:
            b.copies = copies
    elif steps := as_range(b, value):
        counter = b.new_variable()
        if is_positive(b, steps.start) and is_positive(b, steps.step):
            b.positive.add(counter)
        b.repeat(lambda: consume(counter), (counter, steps.start, steps.stop, steps.step))
    elif table := tables.as_choice(value, tables.CONTAINERS):
        places = Range(0, tables.length(b, table), 1)
        each(b, places, lambda place: consume(tables.item(b, table, b.operand(place))))
    elif b.heap:
        objects.each(b, value, consume)
    else:
        raise Unsupported(f"iterating over {describe(value)}")


def is_looped(value: object) -> bool:
    """Whether its items exist only in a loop over it."""
    return isinstance(value, Stream | Range | range)


def as_object(b: Builder, value: object) -> Boxed:
    """The value in the heap. An iterator or a range becomes a new list of its items."""
    if not is_looped(value):
        return box(b, value)
    items: Boxed = call(b, "new_list")
    each(b, value, lambda item: call(b, ".append", items, item))
    return items


def flattened(b: Builder, rows: object) -> Stream:
    return Stream(lambda consume: each(b, rows, lambda row: each(b, row, consume)))


def accumulate(
    b: Builder, value: object, start: object, step: Callable[[object, object], object]
) -> object:
    key = object()
    b.env[key] = start

    def consume(item: object) -> None:
        result = step(usable(b.env[key]), item)
        b.env[key] = result

    each(b, value, consume)
    return usable(b.env.pop(key))


def reduced(
    b: Builder,
    value: object,
    step: Callable[[object, object], object],
    otherwise: Callable[[], object],
    blank: object = 0,
) -> object:
    """Accumulates from the first item, if there is one. `blank` has the shape of an item."""

    def if_started(
        state: object, then: Callable[[object], object], other: Callable[[], object]
    ) -> object:
        has_started, so_far = subscript(b, state, 0), subscript(b, state, 1)
        return usable(
            b.branch(
                lambda no: b.leave_if(negation(b, has_started), no), lambda: then(so_far), other
            )
        )

    def further(state: object, item: object) -> object:
        return make_tuple([1, if_started(state, lambda so_far: step(so_far, item), lambda: item)])

    return if_started(accumulate(b, value, make_tuple([0, blank]), further), lambda x: x, otherwise)


def exists(b: Builder, value: object, test: Callable[[object], Operand]) -> Operand:
    def search(found: Label) -> bool:
        each(b, value, lambda item: b.leave_if(test(item), found, True))
        return False

    return b.operand(b.block(search))


@or_else(lambda b, value: call(b, "len", value))
def length(b: Builder, value: object) -> Operand:
    if is_plain(value):
        return fold(b, len, value)
    if isinstance(value, Range) and isinstance(value.step, int):
        ends = (value.stop, value.start) if value.step > 0 else (value.start, value.stop)
        distance = apply(b, "add", apply(b, "sub", *ends), abs(value.step) - 1)
        return apply(b, "max", apply(b, "floordiv", distance, abs(value.step)), 0)
    if table := tables.as_choice(value, tables.CONTAINERS):
        return tables.length(b, table)
    if isinstance(value, Fixed | ListRef):
        return len(items_of(b, value, "len of"))
    if isinstance(value, Range) or (isinstance(value, Stream) and value.kind):
        return b.operand(accumulate(b, value, 0, lambda count, _: apply(b, "add", count, 1)))
    raise Unsupported(f"len of {describe(value)}")


@or_else(lambda b, value: call(b, "truth", value))
def truth(b: Builder, value: object) -> Operand:
    """An integer that is zero where the value is false."""
    if is_plain(value):
        return bool(value)
    if is_number(value):
        return value
    if isinstance(value, Choice) and all(map(is_plain, value.options)):
        return tables.pick_integer(b, list(map(bool, value.options)), value.index)
    if isinstance(value, Fixed | ListRef | Range) or (isinstance(value, Stream) and value.kind):
        size: Operand = length(b, value)
        return size
    raise Unsupported(f"the truth of {describe(usable(value))}")


@or_else(lambda b, left, right: call(b, "equal", left, right))
def equal(b: Builder, left: object, right: object) -> Operand:
    if is_plain(left) and is_plain(right):
        return bool(left == right)
    if is_number(left) and is_number(right):
        return apply(b, "eq", left, right)
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Choice) and is_plain(other) and all(map(is_plain, one.options)):
            return tables.pick_integer(
                b, [bool(option == other) for option in one.options], one.index
            )
        if is_number(one) and (other is None or type(other) in (str, tuple, Fixed, ListRef)):
            if is_constant(other):
                b.compared.append((one, other))
            return False
    rows = fixed(b, left), fixed(b, right)
    if rows[0] is None or rows[1] is None:
        raise Unsupported(f"comparing {describe(left)} with {describe(right)}")
    if rows[0].kind is not rows[1].kind or len(rows[0].items) != len(rows[1].items):
        return False
    tests = [equal(b, x, y) for x, y in zip(rows[0].items, rows[1].items, strict=True)]
    always: Operand = True
    return functools.reduce(functools.partial(apply, b, "and"), tests, always)


def precedes(b: Builder, name: Comparison, left: object, right: object) -> Operand:
    """`left < right` for "lt", `left <= right` for "le"."""
    if is_plain(left) and is_plain(right):
        return bool(fold(b, getattr(operator, name), left, right))
    # An int is compared with a float exactly, so 1e9 is as good as 10**9.
    left, right = (int(v) if type(v) is float and v.is_integer() else v for v in (left, right))
    ours, theirs = fixed(b, left), fixed(b, right)
    are_flat = ours and theirs and all(map(is_number, ours.items + theirs.items))
    if b.heap and not (are_flat or is_number(left) or is_number(right)):
        return b.operand(call(b, name, left, right))
    if ours is None or theirs is None or ours.kind is not theirs.kind:
        return apply(b, name, left, right)

    def compare(done: Label) -> object:
        for x, y in zip(ours.items, theirs.items, strict=False):
            b.leave_if(apply(b, "ne", x, y), done, apply(b, "lt", x, y))
        return apply(b, name, len(ours.items), len(theirs.items))

    return b.operand(b.block(compare))


def is_none(b: Builder, value: object) -> Operand:
    if isinstance(value, Boxed):
        return b.operand(equal(b, value, None))
    if isinstance(value, Choice):
        return tables.pick_integer(b, [option is None for option in value.options], value.index)
    return value is None


def _contains_object(b: Builder, container: object, value: object) -> Operand:
    is_short = isinstance(container, Fixed) or (type(container) is tuple and len(container) <= 4)
    if is_short:
        return exists(b, container, lambda item: equal(b, value, item))
    if (steps := as_range(b, container)) and isinstance(steps.step, int):
        return b.operand(contains(b, steps, b.operand(value)))
    return b.operand(call(b, "contains", container, value))


@or_else(_contains_object)
def contains(b: Builder, container: object, value: object) -> Operand:
    if is_plain(container) and is_plain(value):
        return fold(b, operator.contains, container, value)
    if (steps := as_range(b, container)) and isinstance(steps.step, int):
        if steps.step > 0:
            inside = apply(b, "le", steps.start, value), apply(b, "lt", value, steps.stop)
        else:
            inside = apply(b, "le", value, steps.start), apply(b, "lt", steps.stop, value)
        offset = apply(b, "mod", apply(b, "sub", value, steps.start), steps.step)
        return apply(b, "and", apply(b, "and", *inside), negation(b, offset))
    is_short = (type(container) is tuple or type(container) is list) and len(container) <= 4
    if not is_short and (table := tables.as_choice(container, (list, tuple, set, frozenset, dict))):
        return apply(b, "le", 0, tables.find(b, table, key_of(b, value)))
    # A string holds its parts, and not just its letters.
    if isinstance(container, Choice | BinaryText) or (is_constant(container) and not is_short):
        raise Unsupported(f"`in` with {describe(container)}")
    return exists(b, container, lambda item: equal(b, value, item))


def key_of(b: Builder, value: object) -> object:
    return (isinstance(value, Choice) and fixed(b, value)) or value


def _subscript_object(b: Builder, container: object, index: object) -> object:
    is_table = not holds_objects(container) and tables.as_choice(container, tables.SEQUENCES)
    if is_table and isinstance(index, Boxed):
        return subscript(b, container, b.operand(index))
    return objects.subscript(b, container, index)


@or_else(_subscript_object)
def subscript(b: Builder, container: object, index: object) -> object:
    if b.heap and type(index) is slice and kind_of(container) is list:
        return objects.subscript(b, container, index)
    if is_plain(container) and (is_plain(index) or type(index) is slice):
        return fold(b, operator.getitem, container, index)
    if table := tables.as_choice(container, (dict,)):
        return tables.dict_value(b, table, tables.find(b, table, key_of(b, index)))
    if type(index) is not slice and (table := tables.as_choice(container, tables.SEQUENCES)):
        return tables.item(b, table, tables.checked_index(b, index, tables.length(b, table)))
    row = fixed(b, container)
    if row is None:
        raise Unsupported(f"indexing {describe(container)}")
    if is_constant(index):
        found = fold(b, operator.getitem, row.items, index)
        return remade(b, row.kind, found) if type(index) is slice else usable(found)
    place = tables.checked_index(b, index, len(row.items))

    def choose(done: Label) -> object:
        for i, item in enumerate(row.items[:-1]):
            b.leave_if(apply(b, "eq", place, i), done, item)
        return row.items[-1] if row.items else b.end("fail")

    return usable(b.block(choose))
