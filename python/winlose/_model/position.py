"""What may be a coordinate."""

import dataclasses
import math
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias, cast

import numpy as np

from winlose._core import MAX_NESTING

from .each import Each
from .errors import LimitError
from .move import Move
from .outcome import Outcome
from .sum import Sum

#: What a rule takes and yields: its one coordinate, a tuple of several, or a `Sum` of such.
Position: TypeAlias = Hashable
Coordinates: TypeAlias = tuple[Hashable, ...]


#: Ends the advice for a list or an array that was meant as a coordinate.
OR_A_KEY = "give the game a key, such as key={}, and it may stay as it is"
_PLAIN = frozenset({int, str, bool, type(None)})
#: A tuple with more items is checked all at once, and measured by a sample.
_LONG = 32


class BadValue(Exception):
    """The argument says what the value is and how to mend it; the catcher says where it was."""


def plain(
    value: object, depth: int = 0, *, has_key: bool = False, is_key: bool = False
) -> Position:
    """The value with NumPy's scalars turned into Python's. Raises `BadValue`.

    What has a key need not be hashable, and a key may be a float.
    """
    kind = type(value)
    if kind is int or kind is str or kind is bool or value is None:
        return value
    if has_key and (kind is list or kind is np.ndarray):
        return value
    if isinstance(value, tuple | frozenset):
        if depth > MAX_NESTING:
            raise LimitError(f"a position nests over the limit of {MAX_NESTING} deep; flatten it")
        if len(value) > _LONG and _PLAIN.issuperset(map(type, value)):
            return value
        items = [plain(item, depth + 1, has_key=has_key, is_key=is_key) for item in value]
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        make: Callable[[list[Position]], Position] = getattr(value, "_make", type(value))
        return make(items)
    if isinstance(value, np.generic) and value.dtype.kind in "iubUS":
        return cast(Position, value.item())
    # Infinity is exact, and the usual way to say "no limit yet".
    if isinstance(value, float | np.floating) and not (is_key or math.isinf(value)):
        raise BadValue(f"a float ({value}); use an int: // in place of /, 10**6 in place of 1e6")
    if kind is Outcome:
        raise BadValue(f"the outcome {value}; a rule states a result with `return wl.{value}`")
    if kind is Sum:
        raise BadValue("a Sum, which can only stand for a whole position")
    if kind is Move:
        raise BadValue("a Move, which a rule yields by itself, with the whole position inside it")
    if kind is Each:
        raise BadValue("wl.Each(...), which stands alone for the position in a question")
    # An iterator hashes by identity, so each would pass for a new position, without end.
    if isinstance(value, Iterator):
        raise BadValue(
            f"an iterator ({kind.__name__}), which is used up by reading; write tuple(...)"
        )
    if not (has_key or is_hashable(value)):
        mends = {"set": "frozenset(...)", "dict": "tuple(sorted(d.items()))"}
        mend = mends.get(kind.__name__, "tuple(...)")
        if isinstance(value, np.ndarray) and value.ndim > 1:
            mend = "tuple(map(tuple, ...))" if value.ndim == 2 else "tuple(array.flat)"
        elif isinstance(value, list) and any(isinstance(row, list) for row in value):
            mend = "tuple(map(tuple, ...))"
        elif dataclasses.is_dataclass(value):
            mend = "@dataclass(frozen=True), with hashable fields"
        elif not isinstance(value, Iterable):
            mend = "a __hash__ method for it, or use a tuple"
        noun = "an array" if isinstance(value, np.ndarray) else f"a {kind.__name__}"
        if not is_key:
            mend += f", or {OR_A_KEY.format(key_for(value))}"
        raise BadValue(f"{noun}, which is not hashable; write {mend}")
    return value


def is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def key_for(value: object) -> str:
    """A key for a game whose one coordinate is like this, as source."""
    if isinstance(value, np.ndarray):
        return "lambda a: (a.shape, a.tobytes())"
    if isinstance(value, list) and all(map(is_hashable, value)):
        return "tuple"
    if isinstance(value, list) and all(type(r) is list and is_hashable(tuple(r)) for r in value):
        return "lambda rows: tuple(map(tuple, rows))"
    return "frozenset" if isinstance(value, set) else "lambda position: ..."


def footprint(value: object, depth: int = 0, may_open: bool = True) -> int:
    """Roughly the bytes that it takes to keep a position. Objects within objects may be shared."""
    if type(value) is int:
        return 0 if -5 <= value <= 256 else sys.getsizeof(value) + 4
    if value is None or type(value) is bool or (type(value) is str and len(value) == 1):
        return 0
    if isinstance(value, np.ndarray):
        return 160 + value.nbytes
    if type(value) is tuple and len(value) > 4 * _LONG:
        # The ends are taken whole, as that is where one item is likely to differ from the rest.
        sample = value[1 : -1 : len(value) // _LONG | 1]
        each = sum([footprint(item, depth, may_open) for item in sample]) / len(sample)
        ends = footprint(value[0], depth, may_open) + footprint(value[-1], depth, may_open)
        return sys.getsizeof(value) + int(each * (len(value) - 2)) + ends
    inside: Iterable[object] = ()
    if isinstance(value, tuple | frozenset | Sum):
        inside = value
    elif depth > 3:  # A list may hold itself.
        pass
    elif isinstance(value, list | set | dict):
        inside, depth = value.values() if isinstance(value, dict) else value, depth + 1
    elif may_open and type(value) is not str:
        slots = getattr(type(value), "__slots__", ())
        inside = [getattr(value, name, None) for name in ("__dict__", *slots)]
        may_open = False
    return sys.getsizeof(value) + sum([footprint(item, depth, may_open) for item in inside])
