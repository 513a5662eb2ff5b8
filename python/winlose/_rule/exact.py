"""Telling apart positions that the option `key` makes one, though they may not be hashable."""

import contextlib
import pickle
from collections.abc import Hashable

import numpy as np

from winlose._model.position import Position
from winlose._model.sum import Sum


def exact(value: object) -> Hashable:
    """Equal for values with equal contents, be they tuples, lists or arrays."""
    if isinstance(value, np.ndarray):
        return exact(value.tolist())
    if isinstance(value, tuple | list):
        return tuple(map(exact, value))
    if isinstance(value, Sum):
        return Sum(*map(exact, value))
    if isinstance(value, dict):
        return dict, frozenset((name, exact(item)) for name, item in value.items())
    if isinstance(value, set):
        return frozenset(value)
    if value is not None and (type(value).__hash__ in (None, object.__hash__)):
        return _Compared(value)
    hashable: Position = value
    return hashable


def is_compared(value: Hashable) -> bool:
    """Whether what `exact` gave holds an object that is neither hashable data nor a container."""
    if isinstance(value, tuple | frozenset | Sum):
        return any(map(is_compared, value))
    return isinstance(value, _Compared)


class _Compared:
    """They all hash alike, so each belongs beside a key."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Compared):
            return False
        mine, theirs = self._value, other._value
        # The == of a dataclass raises if it holds an array.
        with contextlib.suppress(ValueError):
            if mine is theirs or type(mine).__eq__ is not object.__eq__:
                return mine is theirs or bool(mine == theirs)
        with contextlib.suppress(Exception):
            return pickle.dumps(mine) == pickle.dumps(theirs)
        return False
