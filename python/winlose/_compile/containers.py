"""The builtins and library functions, in a program that has a heap."""

import collections
import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

from winlose._model.sum import Sum

from . import objects, sequences
from .arithmetic import apply, gcd, negation
from .builder import Builder, Label
from .constants import DEFAULTS, MoveRecord, is_record_class
from .heap import box, call, sequence
from .ir import Op
from .operators import binary
from .sequences import accumulate, as_object, each, listed
from .values import (
    Boxed,
    Callback,
    Consumer,
    Fixed,
    Range,
    Spread,
    SquareRoot,
    Stream,
    Unsupported,
    describe,
    is_iterator,
    is_number,
    make_tuple,
)

#: Given by a translation that leaves the call to `library.py`.
STATIC = object()


def _list(b: Builder, value: object = (), /) -> object:
    whole = as_object(b, value)
    return whole if sequences.is_looped(value) else call(b, "list", whole)


def _tuple(b: Builder, value: object = (), /) -> object:
    items = listed(b, sequences.iterable(b, value))
    return call(b, "tuple", as_object(b, value)) if items is None else make_tuple(items)


def _set(b: Builder, value: object = (), /) -> object:
    if not sequences.is_looped(value):
        return call(b, "set", value)
    made = call(b, "new_set")
    each(b, value, lambda item: call(b, ".add", made, item))
    return made


def _frozenset(b: Builder, value: object = (), /) -> object:
    if type(value) is tuple and all(type(item) is int for item in value):
        return frozenset(value)
    return call(b, "frozenset", _set(b, value) if sequences.is_looped(value) else value)


def _defaultdict(b: Builder, factory: object, /) -> object:
    if not any(factory is kind for kind in (int, list, set)):
        raise Unsupported("a defaultdict of anything but int, list or set")
    return call(b, "new_dict", DEFAULTS[factory])


def sort(b: Builder, items: Boxed, key: Callback | None, reverse: object) -> None:
    keys = items
    if key:
        keys = call(b, "new_list")
        each(b, items, lambda item: call(b, ".append", keys, key.call(item)))
    call(b, "sort", items, keys, reverse)


def _sorted(
    b: Builder, value: object, /, *, key: Callback | None = None, reverse: object = False
) -> object:
    is_ordered = key or sequences.is_looped(value)
    items = box(b, _list(b, value) if is_ordered else call(b, "unordered", value))
    sort(b, items, key, reverse)
    return items


def _extreme(
    name: Op,
    b: Builder,
    *values: object,
    key: Callback | None = None,
    default: object = NotImplemented,
) -> object:
    if not values or (len(values) > 1 and default is not NotImplemented):
        b.end("fail")
    if isinstance(values[0], Spread):
        b.fail_if(apply(b, "lt", call(b, "len", values[0].items), 2))
        values = (values[0].items,)
    if len(values) > 1 and key is None and any(map(is_number, values)):
        return functools.reduce(functools.partial(apply, b, name), values)
    source = values[0] if len(values) == 1 else make_tuple(values)
    if isinstance(source, Boxed) and key is None and default is NotImplemented:
        return call(b, name, source)

    def better(best: object, item: object) -> object:
        ours, theirs = (sequences.subscript(b, pair, 0) for pair in (item, best))
        is_better = sequences.precedes(
            b, "lt", *((ours, theirs) if name == "min" else (theirs, ours))
        )
        return b.branch(
            lambda no: b.leave_if(negation(b, is_better), no), lambda: item, lambda: best
        )

    def keyed(item: object) -> object:
        return make_tuple([box(b, key.call(item) if key else item), box(b, item)])

    def otherwise() -> object:
        return b.end("fail") if default is NotImplemented else make_tuple([0, default])

    pairs = Stream(lambda take: each(b, source, lambda item: take(keyed(item))))
    blank = make_tuple([box(b, 0)] * 2)
    return sequences.subscript(b, sequences.reduced(b, pairs, better, otherwise, blank), 1)


def _sum(b: Builder, value: object, /, start: object = 0) -> object:
    if is_number(start):
        return STATIC
    b.fail_if(apply(b, "eq", call(b, "kind", start), objects.KINDS[str]))
    return accumulate(b, value, start, functools.partial(binary, b, "add"))


def _reversed(b: Builder, value: object, /) -> object:
    if isinstance(value, Range | Stream | Fixed) or type(value) in (range, tuple, list):
        return STATIC
    whole = box(b, value)
    b.fail_if(apply(b, "lt", objects.RECORD, call(b, "kind", whole)))
    places = Range(apply(b, "sub", call(b, "len", whole), 1), -1, -1)
    return Stream(lambda take: each(b, places, lambda at: take(call(b, "item", whole, at))))


def _unless_changed(b: Builder, consume: Consumer, check: Callable[[], object]) -> Consumer:
    """For items that Python reads as it goes, and that were read at once."""

    def take(item: object) -> None:
        changes = b.changes
        consume(item)
        if b.changes != changes:
            check()

    return take


def _transposed(b: Builder, rows: Boxed) -> Stream:
    def loop(consume: Consumer) -> None:
        columns = call(b, "zip", rows)

        def check() -> None:
            b.fail_if(negation(b, call(b, "equal", columns, call(b, "zip", rows))))

        each(b, columns, _unless_changed(b, consume, check))

    return Stream(loop)


def _zip(b: Builder, *values: object, strict: object = False) -> object:
    if all(isinstance(value, Fixed) or type(value) in (list, tuple) for value in values):
        return STATIC
    if strict is not False:
        raise Unsupported("a strict zip")
    if isinstance(values[0], Spread):
        return _transposed(b, values[0].items)
    looped = [i for i, value in enumerate(values) if sequences.is_looped(value)]
    iterators = [i for i in looped if is_iterator(values[i])]
    first = (iterators or looped or [0])[0]

    def refuse() -> None:
        if len(iterators) > 1:
            raise Unsupported("a zip of two iterators, in a loop that changes a container")

    def reader(value: object) -> tuple[Callable[[], object], Callable[[object], object]]:
        if steps := sequences.as_range(b, value):
            size = sequences.length(b, steps)
            return lambda: size, lambda i: apply(
                b, "add", steps.start, apply(b, "mul", i, steps.step)
            )
        items = call(b, "iterated", as_object(b, value))
        return lambda: call(b, "len", items), lambda i: call(b, "item", items, i)

    def loop(consume: Consumer, done: Label) -> None:
        others = [reader(value) for i, value in enumerate(values) if i != first]
        take = _unless_changed(b, consume, refuse)

        def step(place: object, item: object) -> object:
            for size, _ in others:
                b.leave_if(apply(b, "le", size(), place), done)
            items = [read(place) for _, read in others]
            take(make_tuple([*items[:first], item, *items[first:]]))
            return apply(b, "add", place, 1)

        accumulate(b, values[first], 0, step)

    return Stream(lambda consume: b.block(lambda done: loop(consume, done)))


def _all_at_once(b: Builder, tuples: Boxed) -> Stream:
    return Stream(lambda consume: each(b, tuples, consume))


def _is_small(*values: Any) -> bool:
    return all(type(value) in (tuple, list, range, str) and not value[16:] for value in values)


def _product(b: Builder, *values: object, repeat: object = 1) -> object:
    if type(repeat) is int and (
        _is_small(*values) or all(isinstance(v, Range | range) for v in values)
    ):
        return STATIC
    if values and isinstance(values[0], Spread):
        rows = values[0].items
    else:
        rows = sequence(b, tuple, tuple(as_object(b, value) for value in values))
    b.fail_if(apply(b, "lt", repeat, 0))
    return _all_at_once(b, call(b, "product", call(b, "mul", rows, repeat, 0)))


def _selections(name: str, b: Builder, value: object, /, r: object = None) -> object:
    if _is_small(value) and (r is None or type(r) is int):
        return STATIC
    return _all_at_once(b, call(b, name, as_object(b, value), r))


def _sum_of(b: Builder, *parts: object) -> object:
    if not parts or not isinstance(parts[0], Spread):
        return STATIC
    if not (b.heap and b.heap.holds_positions):
        raise Unsupported("a Sum of any number of parts")
    return call(b, "Sum", parts[0].items)


def _chain(b: Builder, *values: object) -> object:
    if not values or not isinstance(values[0], Spread):
        return STATIC
    return sequences.flattened(b, values[0].items)


def _gcd(b: Builder, *values: object) -> object:
    if not values or not isinstance(values[0], Spread):
        return STATIC
    return accumulate(b, values[0].items, 0, functools.partial(gcd, b))


def _pairwise(b: Builder, value: object, /) -> object:
    def step(consume: Consumer, state: object, item: object) -> object:
        has_last, last = (sequences.subscript(b, state, i) for i in (0, 1))
        b.branch(
            lambda no: b.leave_if(negation(b, has_last), no),
            lambda: consume(make_tuple([last, item])),
            lambda: None,
        )
        return make_tuple([1, item])

    return Stream(lambda take: accumulate(b, value, (0, 0), functools.partial(step, take)))


def _int(b: Builder, value: object = 0, /, base: object = None) -> object:
    if base is not None:
        return call(b, "int", value, base)
    return (
        STATIC
        if is_number(value) or isinstance(value, SquareRoot | float)
        else call(b, "int", value)
    )


def _str(b: Builder, value: object = "", /) -> object:
    if type(value) in (int, bool, str) or value is None:
        return str(value)
    return call(b, "digits" if is_number(value) else "str", value)


def _isinstance(b: Builder, value: object, kinds: object, /) -> object:
    whole, found = box(b, value), []
    for kind in kinds if type(kinds) is tuple else getattr(kinds, "__args__", (kinds,)):
        is_blurred = kind is tuple and MoveRecord in b.records
        if not isinstance(kind, type) or kind not in objects.KINDS or is_blurred:
            raise Unsupported(f"isinstance with {getattr(kind, '__name__', describe(kind))}")
        found += [objects.KINDS[kind]] + [objects.RECORD] * (kind is tuple)
    return sequences.contains(b, tuple(found), call(b, "kind", whole))


def record(b: Builder, kind: Any, args: list[object], keywords: dict[str, object]) -> object:
    """A named tuple."""
    assert b.heap
    fields: tuple[str, ...] = kind._fields
    if args and isinstance(args[0], Spread):
        count, defaults = (
            len(fields) - len(keywords),
            () if keywords else kind._field_defaults.values(),
        )
        args = objects.unpacked(
            b, call(b, "completed", args[0].items, tuple(defaults), count, 0), count
        )
    given = dict(zip(fields, args, strict=False))
    values = kind._field_defaults | given | keywords
    if len(args) > len(fields) or given.keys() & keywords.keys() or set(values) != set(fields):
        b.end("fail")
    items = make_tuple(values[name] for name in fields)
    return call(b, "record", items, b.heap.classes.record_number(kind))


_TAKE_SPREAD = (min, max, zip, Sum, itertools.product, itertools.chain, math.gcd)
_FUNCTIONS: dict[object, Callable[..., object]] = {
    list: _list,
    tuple: _tuple,
    set: _set,
    frozenset: _frozenset,
    dict: lambda b, items=(), /: call(b, "dict", as_object(b, items)),
    collections.Counter: lambda b, items=(), /: call(b, "Counter", as_object(b, items)),
    collections.deque: lambda b, items=(), /: call(b, "deque", as_object(b, items)),
    collections.defaultdict: _defaultdict,
    sorted: _sorted,
    min: functools.partial(_extreme, "min"),
    max: functools.partial(_extreme, "max"),
    sum: _sum,
    reversed: _reversed,
    zip: _zip,
    int: _int,
    str: _str,
    ord: lambda b, letter, /: call(b, "ord", letter),
    chr: lambda b, code, /: call(b, "chr", code),
    isinstance: _isinstance,
    math.gcd: _gcd,
    itertools.product: _product,
    itertools.chain: _chain,
    itertools.pairwise: _pairwise,
    Sum: _sum_of,
}
_FUNCTIONS |= {
    getattr(itertools, name): functools.partial(_selections, name)
    for name in ("combinations", "combinations_with_replacement", "permutations")
}
BY_ID = {id(function): how for function, how in _FUNCTIONS.items()}


def takes_spread(function: object) -> bool:
    return any(function is known for known in _TAKE_SPREAD) or is_record_class(function)
