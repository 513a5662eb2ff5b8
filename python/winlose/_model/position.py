"""What may be a coordinate."""

import dataclasses
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias, cast

import numpy as np

from winlose._core import MAX_NESTING

from .errors import LimitError
from .outcome import Outcome
from .sum import Sum

#: What a rule takes and yields: its one coordinate, a tuple of several, or a `Sum` of such.
Position: TypeAlias = Hashable
Coordinates: TypeAlias = tuple[Hashable, ...]


class BadValue(Exception):
    """The argument says what the value is and how to mend it; the catcher says where it was."""


def plain(value: object, depth: int = 0) -> Position:
    """The value with NumPy's scalars turned into Python's. Raises `BadValue`."""
    kind = type(value)
    if kind is int or kind is str or kind is bool or value is None:
        return value
    if isinstance(value, tuple | frozenset):
        if depth > MAX_NESTING:
            raise LimitError(f"a position nests over the limit of {MAX_NESTING} deep; flatten it")
        items = [plain(item, depth + 1) for item in value]
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        make: Callable[[list[Position]], Position] = getattr(value, "_make", type(value))
        return make(items)
    if isinstance(value, np.generic) and value.dtype.kind in "iubUS":
        return cast(Position, value.item())
    # Infinity is exact, and the usual way to say "no limit yet".
    if isinstance(value, float | np.floating) and not math.isinf(value):
        raise BadValue(f"a float ({value}); use an int: // in place of /, 10**6 in place of 1e6")
    if kind is Outcome:
        raise BadValue(f"the outcome {value}; a rule states a result with `return wl.{value}`")
    if kind is Sum:
        raise BadValue("a Sum, which can only stand for a whole position")
    # An iterator hashes by identity, so each would pass for a new position, without end.
    if isinstance(value, Iterator):
        raise BadValue(
            f"an iterator ({kind.__name__}), which is used up by reading; write tuple(...)"
        )
    try:
        hash(value)
    except TypeError:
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
        raise BadValue(f"{noun}, which is not hashable; write {mend}") from None
    return value
