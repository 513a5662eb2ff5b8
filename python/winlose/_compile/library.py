"""The builtins, library functions and methods in the subset."""

import functools
import inspect
import itertools
import math
import operator
import types
from collections.abc import Callable, Iterable, Sequence, Sized
from typing import Any, cast

from winlose._model.move import Move
from winlose._model.primes import is_prime
from winlose._model.sum import Sum

from . import arithmetic, containers, methods, sequences, tables
from .arithmetic import absolute, apply, fold, negation
from .builder import Builder, Label
from .constants import is_record_class
from .ir import Op
from .operators import binary
from .sequences import accumulate, each, exists, is_plain, items_of, listed, truth
from .values import (
    BinaryText,
    Boxed,
    Callback,
    Choice,
    Consumer,
    Fixed,
    ListRef,
    Method,
    MoveOf,
    Range,
    Spread,
    SquareRoot,
    Stream,
    SumOf,
    Unsupported,
    describe,
    is_constant,
    is_iterator,
    is_number,
    is_settled,
    make_tuple,
    storable,
)

_MAX_COMBINATIONS = 100_000


def _iterator(b: Builder, items: list[object]) -> Stream:
    is_table = all(map(is_constant, items))
    return _iterator_over(b, items if is_table else make_tuple(items))


def _iterator_over(b: Builder, value: object, kind: type | None = None) -> Stream:
    return Stream(
        lambda consume: each(b, value, consume), kind, lambda: listed(b, value), is_settled(value)
    )


def _range(b: Builder, first: object, stop: object = None, step: object = 1, /) -> object:
    start, stop = (0, first) if stop is None else (first, stop)
    if not arithmetic.is_positive(b, b.operand(step)):
        b.fail_if(negation(b, step))
    return Range(b.operand(start), b.operand(stop), b.operand(step))


def _keyed(key: Callback | None, item: object) -> object:
    """The item after what it is ordered by."""
    return make_tuple((item if key is None else key.call(item), item))


def _extreme(
    name: Op,
    b: Builder,
    *values: object,
    key: Callback | None = None,
    default: object = NotImplemented,
) -> object:
    if not values or (len(values) > 1 and default is not NotImplemented):
        b.end("fail")

    def better(best: object, item: object) -> object:
        if key is None and is_number(best):
            return apply(b, name, best, item)
        pair = [best, item] if key is None else [_at(best, 0), _at(item, 0)]
        is_better = sequences.precedes(b, "lt", *(pair[::-1] if name == "min" else pair))
        return sequences.usable(arithmetic.select(b, is_better, item, best))

    items = list(values) if len(values) > 1 else listed(b, values[0])
    if items == []:
        return b.end("fail") if default is NotImplemented else default
    if items and key is None:
        return functools.reduce(better, items)
    if items:
        return _at(functools.reduce(better, [_keyed(key, item) for item in items]), 1)

    def step(state: object, item: object) -> object:
        new = b.operand(item) if key is None else _keyed(key, b.operand(item))
        best = arithmetic.select(b, b.operand(_at(state, 0)), better(_at(state, 1), new), new)
        return make_tuple((1, sequences.usable(best)))

    state = accumulate(b, values[0], (0, 0 if key is None else (0, 0)), step)
    best = _at(state, 1) if key is None else _at(_at(state, 1), 1)
    if default is NotImplemented:
        b.fail_if(negation(b, _at(state, 0)))
        return best
    return sequences.usable(arithmetic.select(b, b.operand(_at(state, 0)), best, default))


def _at(pair: object, place: int) -> object:
    return (pair.items if isinstance(pair, Fixed) else cast(Sequence[object], pair))[place]


def _int(b: Builder, value: object, /) -> object:
    return (
        arithmetic.truncated_root(b, value) if isinstance(value, SquareRoot) else b.operand(value)
    )


def _sorted(
    b: Builder, value: object, /, *, key: Callback | None = None, reverse: object = False
) -> object:
    if type(reverse) not in (bool, int):
        raise Unsupported("sorted with a direction that is not a constant")
    items = items_of(b, value, "sorting")
    are_numbers = key is None and all(map(is_number, items))

    def in_order(x: object, y: object) -> list[object]:
        if are_numbers:
            return [apply(b, "min", x, y), apply(b, "max", x, y)]
        swap = sequences.precedes(b, "lt", _at(y, 0), _at(x, 0))
        return [sequences.usable(arithmetic.select(b, swap, *two)) for two in ((y, x), (x, y))]

    # Reversing before and after keeps equal items in their order, as Python does.
    direction = -1 if reverse else 1
    items = [item if are_numbers else _keyed(key, item) for item in items][::direction]
    for last in range(1, len(items)):
        for i in range(last, 0, -1):
            items[i - 1 : i + 1] = in_order(*items[i - 1 : i + 1])
    return b.new_list([item if are_numbers else _at(item, 1) for item in items][::direction])


def _converted(kind: type, b: Builder, value: object = (), /) -> object:
    items = listed(b, sequences.iterable(b, value))
    if items is None and is_settled(value):
        if is_iterator(value):
            return sequences.built(b, value, kind)
        return _iterator_over(b, value, kind)
    if items is None:
        raise Unsupported(f"a {kind.__name__} of unknown length made from {describe(value)}")
    return sequences.remade(b, kind, items)


def _count(b: Builder, start: object = 0, step: object = 1) -> Stream:
    b.operand(start), b.operand(step)

    def loop(consume: Consumer) -> None:
        def turn(_: Label, now: object) -> tuple[object, ...]:
            consume(now)
            return (apply(b, "add", now, step),)

        arithmetic.iterate(b, turn, start)

    return Stream(loop, is_settled=True)


def _chain(b: Builder, *values: object) -> Stream:
    def loop(consume: Consumer) -> None:
        for value in values:
            each(b, value, consume)

    return Stream(loop, is_settled=all(map(is_settled, values)))


def _map(b: Builder, function: Callback | None, value: object, /, *others: object) -> Stream:
    sequences.iterable(b, value)
    if function is None:
        raise Unsupported("map of None")
    if others:
        rows = call(b, zip, [value, *others], {})
        return _map(b, Callback(lambda row: function.call(*items_of(b, row, "map over"))), rows)
    return Stream(lambda consume: each(b, value, lambda item: consume(function.call(item))))


def _filter(b: Builder, test: Callback | None, value: object, /) -> Stream:
    sequences.iterable(b, value)

    def offer(consume: Consumer, item: object, skip: Label) -> None:
        b.leave_if(negation(b, truth(b, test.call(item) if test else item)), skip)
        consume(item)

    def loop(consume: Consumer) -> None:
        def take(item: object) -> None:
            b.block(functools.partial(offer, consume, item))

        each(b, value, take)

    return Stream(loop)


def _reversed(b: Builder, value: object, /) -> object:
    backwards: object
    if isinstance(value, Range) and isinstance(value.step, int):
        steps = apply(b, "sub", sequences.length(b, value), 1)
        last = apply(b, "add", value.start, apply(b, "mul", steps, value.step))
        backwards = Range(last, apply(b, "sub", value.start, value.step), -value.step)
    elif isinstance(value, Sequence) and type(value) in tables.SEQUENCES:
        backwards = value[::-1]
    elif row := sequences.fixed(b, _unchanging(b, value)):
        backwards = make_tuple(row.items[::-1])
    else:
        raise Unsupported(f"reversing {describe(value)}")
    return _iterator_over(b, backwards)


def _unchanging(b: Builder, value: object) -> object:
    """Bars changes to a list from here on: an iterator over it would see them."""
    if isinstance(value, ListRef):
        b.watched.add(value)
    return value


def _enumerate(b: Builder, value: object, /, start: object = 0) -> object:
    b.operand(start), sequences.iterable(b, value)

    def pairs() -> list[object] | None:
        items = listed(b, value)
        return items and [make_tuple((apply(b, "add", start, i), x)) for i, x in enumerate(items)]

    def count_along(consume: Consumer) -> None:
        def step(count: object, item: object) -> object:
            consume(make_tuple((count, item)))
            return apply(b, "add", count, 1)

        accumulate(b, value, start, step)

    return Stream(count_along, listed=pairs, is_settled=is_settled(value))


def _zip(b: Builder, *values: object, strict: object = False) -> object:
    if any(map(is_iterator, values)):
        raise Unsupported("zip of an iterator")
    rows = [v if is_plain(v) else items_of(b, _unchanging(b, v), "zip of") for v in values]
    pairs = fold(b, lambda: list(itertools.islice(zip(*rows, strict=False), _MAX_COMBINATIONS)))
    if len(pairs) == _MAX_COMBINATIONS:
        raise Unsupported(f"a zip of {_MAX_COMBINATIONS:,} items or more")
    if strict is not False and any(len(cast(Sized, row)) != len(pairs) for row in rows):
        raise Unsupported("a strict zip of different lengths")
    return _iterator(b, list(map(make_tuple, pairs)))


def _combinatorial(
    function: Callable[..., Iterable[Iterable[object]]], b: Builder, value: object, r: object = None
) -> object:
    if not is_plain(r):
        raise Unsupported(f"{function.__name__} of a size that depends on the position")
    made = fold(b, function, items_of(b, value, f"{function.__name__} of"), r)
    return _listed_out(b, made)


def _listed_out(b: Builder, made: Iterable[Iterable[object]]) -> Stream:
    rows = list(map(make_tuple, itertools.islice(made, _MAX_COMBINATIONS + 1)))
    if len(rows) > _MAX_COMBINATIONS:
        raise Unsupported(f"more than {_MAX_COMBINATIONS:,} combinations")
    return _iterator(b, rows)


def _product(b: Builder, *values: object, repeat: object = 1) -> object:
    if type(repeat) is not int or not 0 <= repeat <= 64:
        raise Unsupported("product with a repeat that is not a small constant")
    known = [listed(b, sequences.iterable(b, value)) for value in values]
    rows = [row for row in known if row is not None]
    if len(rows) == len(values):
        return _listed_out(b, itertools.product(*rows, repeat=repeat))
    if any(row is None and is_iterator(v) for v, row in zip(values, known, strict=True)):
        raise Unsupported("product of an iterator of unknown length")
    factors = [
        v if r is None else make_tuple(r) for v, r in zip(values, known, strict=True)
    ] * repeat

    def nest(consume: Consumer, chosen: tuple[object, ...] = ()) -> None:
        if len(chosen) == len(factors):
            return consume(make_tuple(chosen))
        each(b, factors[len(chosen)], lambda item: nest(consume, (*chosen, item)))

    return Stream(nest, is_settled=all(map(is_settled, factors)))


def _sum_of(b: Builder, *parts: object) -> SumOf:
    inner = (part.parts if isinstance(part, SumOf) else (part,) for part in parts)
    return SumOf(tuple(itertools.chain.from_iterable(inner)))


def _move_of(
    b: Builder, position: object, score: object = 0, again: object = False, name: object = None
) -> MoveOf:
    position, score, again = storable((position, score, again))
    return MoveOf(position, score, again)


def _gcd(b: Builder, *values: object) -> object:
    return functools.reduce(functools.partial(arithmetic.gcd, b), (0, *values))


def _power(b: Builder, base: object, exponent: object, /) -> object:
    return arithmetic.power(b, base, exponent)


def _sum(b: Builder, value: object, /, start: object = 0) -> object:
    return accumulate(b, value, start, functools.partial(apply, b, "add"))


def _reduce(b: Builder, function: Callback, value: object, /, *start: object) -> object:
    if not start:
        return sequences.reduced(b, value, function.call, lambda: b.end("fail"))
    return accumulate(b, value, *start, function.call) if len(start) == 1 else b.end("fail")


def _next(b: Builder, iterator: object, default: object = NotImplemented, /) -> object:
    if not is_iterator(iterator):
        raise Unsupported(f"next of {describe(iterator)}")

    def first(found: Label) -> object:
        each(b, iterator, lambda item: b.leave(found, item))
        return b.end("fail") if default is NotImplemented else default

    return sequences.usable(b.block(first))


def _prod(b: Builder, value: object, /) -> object:
    return accumulate(b, value, 1, functools.partial(apply, b, "mul"))


def _operator(name: Op, b: Builder, left: object, right: object, /) -> object:
    return binary(b, name, left, right)


#: Worked out at once when every argument is a plain constant, and otherwise translated like this.
_PURE: dict[object, Callable[..., object]] = {
    range: _range,
    len: lambda b, x, /: sequences.length(b, x),
    min: functools.partial(_extreme, "min"),
    max: functools.partial(_extreme, "max"),
    abs: lambda b, x, /: absolute(b, x),
    int: _int,
    math.floor: _int,
    bool: lambda b, x, /: apply(b, "ne", truth(b, x), 0),
    divmod: lambda b, x, y, /: make_tuple([apply(b, "floordiv", x, y), apply(b, "mod", x, y)]),
    bin: lambda b, x, /: BinaryText(b.operand(x)),
    math.gcd: _gcd,
    is_prime: lambda b, n: b.op("is_prime", b.operand(n)),
    math.isqrt: lambda b, x, /: arithmetic.integer_root(b, x),
    math.sqrt: lambda b, x, /: arithmetic.square_root(b, x),
}
_OTHERS: dict[object, Callable[..., object]] = {
    pow: _power,
    sum: _sum,
    any: lambda b, xs, /: exists(b, xs, lambda x: truth(b, x)),
    all: lambda b, xs, /: negation(b, exists(b, xs, lambda x: negation(b, truth(b, x)))),
    sorted: _sorted,
    tuple: functools.partial(_converted, tuple),
    list: functools.partial(_converted, list),
    iter: lambda b, xs, /: _iterator_over(b, sequences.iterable(b, xs)),
    map: _map,
    filter: _filter,
    reversed: _reversed,
    enumerate: _enumerate,
    zip: _zip,
    itertools.product: _product,
    itertools.count: _count,
    itertools.chain: _chain,
    itertools.chain.from_iterable: lambda b, rows, /: sequences.flattened(b, rows),
    functools.reduce: _reduce,
    next: _next,
    math.prod: _prod,
    Sum: _sum_of,
    Move: _move_of,
}
_OPERATORS: list[Op] = ["add", "sub", "mul", "floordiv", "mod", "and", "or", "xor"]
_OTHERS |= {
    getattr(operator, f"__{name}__"): functools.partial(_operator, name) for name in _OPERATORS
}
_OTHERS |= {
    function: functools.partial(_combinatorial, function)
    for function in (
        itertools.permutations,
        itertools.combinations,
        itertools.combinations_with_replacement,
    )
}
_BY_ID = {id(function): how for function, how in (_PURE | _OTHERS).items()}
_signature = functools.cache(inspect.signature)


def _bound(
    how: Callable[..., object],
    name: str,
    b: Builder,
    args: list[object],
    keywords: dict[str, object],
) -> object:
    try:
        _signature(how).bind(b, *args, **keywords)
    except TypeError:
        raise Unsupported(f"a call of {name} with these arguments") from None
    return how(b, *args, **keywords)


def _call_with_heap(
    b: Builder, function: Any, args: list[object], keywords: dict[str, object]
) -> object:
    name = getattr(function, "__name__", None) or getattr(function, "name", describe(function))
    if args and isinstance(args[0], Spread) and not containers.takes_spread(function):
        raise Unsupported(f"`*` of unknown length in a call of {name}")
    if is_record_class(function):
        return containers.record(b, function, args, keywords)
    if type(function) is types.MethodDescriptorType and function.__objclass__ is str and args:
        return methods.method(b, methods.text(b, args[0]), name, args[1:], keywords)
    if isinstance(function, Method):
        receiver = function.receiver
        if name in ("bit_length", "bit_count") and isinstance(receiver, Boxed):
            return _method(b, b.operand(receiver), name, args)
        is_counted = name == "count" and (
            isinstance(receiver, Fixed) or (isinstance(receiver, BinaryText) and args == ["1"])
        )
        if is_counted or is_number(receiver):
            return containers.STATIC
        return methods.method(b, receiver, name, args, keywords)
    is_folded = function in (min, max, int) and all(map(is_plain, (*args, *keywords.values())))
    how = containers.BY_ID.get(id(function))
    return _bound(how, name, b, args, keywords) if how and not is_folded else containers.STATIC


def call(b: Builder, function: Any, args: list[object], keywords: dict[str, object]) -> object:
    if b.heap and (made := _call_with_heap(b, function, args, keywords)) is not containers.STATIC:
        return made
    if isinstance(function, Method):
        if function.name == "sort" and isinstance(function.receiver, ListRef) and not args:
            ordered = call(b, sorted, [function.receiver], keywords)
            b.store_list(function.receiver, items_of(b, ordered, "sorting"))
            return None
        if keywords:
            raise Unsupported(f"keywords in a call of .{function.name}")
        return _method(b, function.receiver, function.name, args)
    if function is __import__ and args == ["math"] and not keywords:
        return math
    name = getattr(function, "__name__", None) or describe(function)
    # Each look at a builtin class method makes a new object.
    is_from_iterable = type(function) is types.BuiltinMethodType and function in _OTHERS
    how = _OTHERS[function] if is_from_iterable else _BY_ID.get(id(function))
    is_known = all(map(is_plain, (*args, *keywords.values())))
    # A branch that is never taken must not fill the memory.
    is_small = not any(type(arg) is range and arg[tables.MAX_ENTRIES :] for arg in args)
    if function is set or function is frozenset:
        constants = [b.frozen(arg) for arg in args]
        if is_small and all(map(is_plain, constants)):
            return fold(b, function, *constants, **keywords)
        raise Unsupported("a set made in the rule")
    if how is None:
        raise Unsupported(f"a call of {name}")
    if (
        is_known
        and function in _PURE
        and (function in (range, len) or range not in map(type, args))
    ):
        return fold(b, function, *args, **keywords)
    is_whole = is_known and is_small and function in (sorted, tuple, list)
    if is_whole and args and listed(b, args[0]) is None:
        return fold(b, function, *args, **keywords)
    if function is range and None in args:
        b.end("fail")
    if keywords or function not in (range, min, max) or not 1 <= len(args) <= 3:
        return _bound(how, name, b, args, keywords)
    return how(b, *args, **keywords)


def _method(b: Builder, receiver: object, name: str, args: list[object]) -> object:
    match name, args:
        case "bit_length" | "bit_count", [] if is_number(receiver):
            if is_constant(receiver):
                return getattr(receiver, name)()
            return b.op(name, absolute(b, receiver))
        case "count", ["1"] if isinstance(receiver, BinaryText):
            return _method(b, receiver.number, "bit_count", [])
        case "count", [wanted] if is_plain(receiver) and is_plain(wanted):
            return fold(b, operator.methodcaller("count", wanted), receiver)
        case "count", [wanted] if row := sequences.fixed(b, receiver):
            return _sum(b, make_tuple([sequences.equal(b, item, wanted) for item in row.items]))
        case "copy", [] if isinstance(receiver, ListRef):
            return _converted(list, b, receiver)
        case "reverse", [] if isinstance(receiver, ListRef):
            b.store_list(receiver, items_of(b, receiver, "reversing")[::-1])
            return None
        case "extend", [more] if isinstance(receiver, ListRef) and not is_iterator(more):
            added = items_of(b, more, "extending a list by")
            b.store_list(receiver, items_of(b, receiver, "extending") + added)
            return None
        case "pop", [] | [int()] if isinstance(receiver, ListRef):
            items = items_of(b, receiver, "popping from")
            popped = fold(b, items.pop, *args)
            b.store_list(receiver, items)
            return popped
        case "append", [item] if isinstance(receiver, ListRef):
            b.store_list(receiver, [*items_of(b, receiver, "appending to"), item])
            return None
        case "items" | "keys" | "values", [] if table := tables.as_choice(receiver, (dict,)):
            views = [list(getattr(option, name)()) for option in table.options]
            return _iterator_over(b, tables.pick(b, views, table.index))
        case "get", [key, *rest] if len(rest) < 2 and (
            table := tables.as_choice(receiver, (dict,))
        ):
            return _get(b, table, key, rest[0] if rest else None)
    raise Unsupported(f"the method .{name} of {describe(receiver)}")


def _get(b: Builder, table: Choice, key: object, default: object) -> object:
    place = tables.find(b, table, sequences.key_of(b, key))
    values = [value for option in table.options for value in option.values()]
    if isinstance(default, ListRef) and listed(b, _unchanging(b, default)) == []:
        default = []
    if is_constant(default):
        return tables.pick(b, [default, *values], apply(b, "add", place, 1))

    def look_up(done: Label) -> object:
        b.leave_if(apply(b, "lt", place, 0), done, default)
        return tables.pick(b, values, place)

    return b.block(look_up)
