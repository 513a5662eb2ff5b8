"""The coordinates of a question: values, ranges and arrays."""

import copy
import dataclasses
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .each import Each, positions_in
from .position import OR_A_KEY, BadValue, Coordinates, is_hashable, key_for, plain
from .text import brief

if TYPE_CHECKING:
    from winlose._core import _Column, _Grid

_WORD = range(-(2**63), 2**63)
_SMALL = range(-(2**28), 2**28)
#: The least and the greatest value of each coordinate.
Box = list[tuple[int, int]]


@dataclasses.dataclass(frozen=True, eq=False)
class Whole:
    """One value, though it may be a list or an array, as it is under the option `key`."""

    value: Any

    def __repr__(self) -> str:
        return brief(self.value)


class Many(np.ndarray[Any, Any]):
    """An array that is many positions even under the option `key`, as a Dask array is."""


def opened(coordinates: Coordinates) -> Coordinates:
    return tuple([value.value if type(value) is Whole else value for value in coordinates])


def is_axis(coordinate: object) -> bool:
    return isinstance(coordinate, range | np.ndarray)


def _length(axis: range) -> int:
    """`len`, which overflows on a huge range."""
    return (axis[-1] - axis[0]) // axis.step + 1 if axis else 0


def _holds_integers(given: list[Any]) -> bool:
    """Whether `np.array` would make integers of this list, or of these rows."""
    rows = given if given and all(isinstance(row, list) for row in given) else [given]
    return all(isinstance(item, int | np.integer) for row in rows for item in row)


def _frozen(value: object, depth: int = 0) -> object:
    """With tuples in place of lists, and frozensets in place of sets."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple) and depth < 8:
        return tuple(_frozen(item, depth + 1) for item in value)
    return frozenset(value) if isinstance(value, set) else value


def _is_flat(given: Sequence[object]) -> bool:
    """Whether `tuple` makes a hashable value of it."""
    return is_hashable(tuple(given))


def _mend_for_list(given: list[object]) -> str:
    many = "wl.Each(...) for many positions"
    if _holds_integers(given):
        many = f"an array for many positions, one for each integer, np.array({brief(given)})"
    one = f"tuple({brief(given)})" if _is_flat(given) else brief(_frozen(given))
    if not _is_flat(given) and all(type(row) is list and _is_flat(row) for row in given):
        one += ", as tuple(map(tuple, rows)) makes it"
    key = OR_A_KEY.format(key_for(given))
    return f"write a tuple for one value, {one}, or {many}. Or {key}"


def mend_for_packed(names: Sequence[str], given: Sequence[object]) -> str:
    """How to ask for a table whose axes lie inside tuples."""
    parameters, values, coordinates = list[str](), list[object](), list[str]()
    for name, value in zip(names, given, strict=True):
        if type(value) is tuple and any(map(is_axis, value)):
            parts = [f"{name}{i}" for i in range(len(value))]
            parameters, values = parameters + parts, values + list(value)
            coordinates.append(f"({', '.join(parts)}{',' * (len(parts) == 1)})")
        else:
            parameters, values = [*parameters, name], [*values, value]
            coordinates.append(name)
    position = coordinates[0] if len(names) == 1 else f"({', '.join(coordinates)})"
    return (
        f"For a table, ask game.using(start=lambda {', '.join(parameters)}: {position}) "
        f"about {', '.join(map(brief, values))}"
    )


def _checked(name: str, given: object) -> Any:
    if type(given) is int or isinstance(given, range | Whole):
        return given
    if isinstance(given, list):
        raise TypeError(f"coordinate {name} is a list: {_mend_for_list(given)}")
    if hasattr(given, "__array__") and not isinstance(given, np.generic):
        return _checked_array(name, given)
    return _value(name, given)


def _value(name: str, given: object, has_key: bool = False) -> Any:
    try:
        return plain(given, has_key=has_key)
    except BadValue as bad:
        verb = "holds" if isinstance(given, tuple | frozenset) else "is"
        raise TypeError(f"coordinate {name} {verb} {bad}") from None


def under_key(name: str, given: object) -> object:
    """A coordinate of a game with a key, such that no list or array passes for an axis."""
    if type(given) is int or isinstance(given, range | Many | Whole):
        return given
    if isinstance(given, np.ndarray) and not given.ndim:
        given = given.item()
    value = _value(name, given, has_key=True)
    return value if is_hashable(value) and not hasattr(value, "__array__") else Whole(value)


def _checked_array(name: str, given: Any) -> Any:
    if np.ma.is_masked(given):
        raise ValueError(f"coordinate {name} has masked cells; use .compressed() or .filled(...)")
    array = np.asarray(given)
    if array.dtype == object and all(isinstance(item, int | np.integer) for item in array.flat):
        array = np.array(np.frompyfunc(operator.index, 1, 1)(array), dtype=object)
    elif array.dtype.kind not in "iu":
        many = "use .astype(int) for many positions, or " * (array.dtype.kind in "bf")
        one = "tuple(map(tuple, {}))" if array.ndim == 2 else "tuple({}.flat)"
        one = one.format(f"{name}.astype(int)" if array.dtype.kind == "f" else name)
        raise TypeError(
            f"coordinate {name} is an array of {array.dtype}, not of integers; {many}"
            f"write {one} if it is one board. Or {OR_A_KEY.format(key_for(array))}; "
            "wl.Each(...) takes many positions of any kind"
        )
    return array if array.ndim else array.item()


class Cells:
    """The coordinates of one position (`shape` is empty), or of a table of them."""

    def __init__(self, names: Sequence[str], given: Sequence[object]) -> None:
        self.values: tuple[Any, ...] = tuple(map(_checked, names, given))
        self.shape: tuple[int, ...] = ()
        axes = {name: v for name, v in zip(names, self.values, strict=True) if is_axis(v)}
        ranges = [name for name, axis in axes.items() if isinstance(axis, range)]
        self.has_ranges = bool(ranges)
        if len(ranges) == len(axes):
            self.shape = tuple(map(_length, axes.values()))
        elif ranges:
            array = next(name for name in axes if name not in ranges)
            raise TypeError(
                f"ranges and arrays do not mix: coordinate {ranges[0]} is a range and {array} is "
                "an array; use np.arange for both, with [:, None] on one for a table"
            )
        else:
            try:
                self.shape = np.broadcast_shapes(*(axis.shape for axis in axes.values()))
            except ValueError:
                shapes = " and ".join(f"{name} of shape {a.shape}" for name, a in axes.items())
                raise ValueError(f"coordinates {shapes} do not broadcast together") from None
        self.count = math.prod(self.shape)

    @property
    def is_plain(self) -> bool:
        """Whether `values` are the coordinates themselves, or axes of them."""
        return Whole not in map(type, self.values)

    def at(self, cell: int) -> Coordinates:
        """The coordinates of a cell, counted in C order."""
        index = [int(i) for i in np.unravel_index(cell, self.shape)] if self.shape else []
        if self.has_ranges:
            return tuple(v[index.pop(0)] if is_axis(v) else v for v in self.values)
        spread: Iterator[Any] = (
            np.broadcast_to(v, self.shape) if is_axis(v) else v for v in self.values
        )
        return tuple(int(v[tuple(index)]) if is_axis(v) else v for v in spread)

    def __iter__(self) -> Iterator[Coordinates]:
        """Every cell's coordinates, lazily and as Python's ints."""
        if not self.shape or not self.count:
            return iter([self.values] * self.count)
        return chain.from_iterable(_rows(self.values) if self.has_ranges else self._chunks())

    def _chunks(self) -> Iterator[Iterator[Coordinates]]:
        for first in range(0, self.count, 4096):
            columns = (
                np.broadcast_to(v, self.shape).flat[first : first + 4096].tolist()
                if is_axis(v)
                else repeat(v)
                for v in self.values
            )
            yield zip(*columns, strict=False)

    def bounds(self) -> Box:
        """For cells of integers, of which there is at least one."""
        ends = (
            (int(v.min()), int(v.max()))
            if isinstance(v, np.ndarray)
            else (v[0], v[-1])
            if isinstance(v, range)
            else (v, v)
            for v in self.values
        )
        return [(min(pair), max(pair)) for pair in ends]

    def pieces(self, most: int) -> Iterator["Cells"]:
        """The same cells in the same order, in tables of at most so many."""
        if self.count <= most:
            yield self
            return
        axis = next(axis for axis, size in enumerate(self.shape) if size > 1)
        step = max(most // (self.count // self.shape[axis]), 1)
        for first in range(0, self.shape[axis], step):
            yield from self._cut(axis, slice(first, first + step)).pieces(most)

    def _cut(self, axis: int, part: slice) -> "Cells":
        values = list(self.values)
        places = [place for place, value in enumerate(values) if is_axis(value)]
        for place in [places[axis]] if self.has_ranges else places:
            value = values[place]
            if self.has_ranges:
                values[place] = value[part]
            elif (own := axis - len(self.shape) + value.ndim) >= 0 and value.shape[own] > 1:
                values[place] = value[(slice(None),) * own + (part,)]
        return Cells([str(place) for place in range(len(values))], values)

    def box(self) -> Box | None:
        """The box of small integers that these cells fill, with 0 where an axis starts near it."""
        box = []
        for value in self.values:
            axis = range(value, value + 1) if type(value) is int else value
            if not isinstance(axis, range) or not axis or abs(axis.step) != 1:
                return None
            low, high = sorted((axis[0], axis[-1]))
            if low not in _SMALL or high not in _SMALL:
                return None
            box.append((0 if 0 < low <= len(axis) else low, high))
        return box

    def with_values(self, values: Sequence[object]) -> Self:
        """The same axes in the same order, among other single values."""
        cells = copy.copy(self)
        cells.values = tuple(values)
        return cells

    def grid(self) -> "_Grid | None":
        """For the Rust core, if all the coordinates are integers that fit in words."""
        kept = [axis for axis, size in enumerate(self.shape) if size > 1] or [0]
        columns: list[_Column] = []
        range_axes = iter(range(len(self.shape)))
        for value in self.values:
            if isinstance(value, np.ndarray):
                if value.dtype.kind != "i" and not (
                    int(value.min()) in _WORD and int(value.max()) in _WORD
                ):
                    return None
                words = np.require(value, np.int64, ["C", "A"])
                strides = np.broadcast_to(words, self.shape).strides
                steps = [strides[axis] // 8 * (self.shape[axis] > 1) for axis in kept]
                columns.append((words.reshape(-1), steps))
                continue
            if isinstance(value, range):
                start, step, last, own = value.start, value.step, value[-1], next(range_axes)
            elif type(value) is int:
                start, step, last, own = value, 0, value, None
            else:
                return None
            if start not in _WORD or step not in _WORD or last not in _WORD:
                return None
            columns.append((start, step, [int(axis == own) for axis in kept]))
        return [self.shape[axis] for axis in kept], columns


class EachCells(Cells):
    """One axis of whole positions. `read` gives the checked coordinates of one, and its place."""

    def __init__(self, each: Each, read: Callable[[object, int], Coordinates]) -> None:
        self._positions, self._read = positions_in(each), read
        self.count = _length(r) if isinstance(r := self._positions, range) else len(r)
        self.values, self.shape, self.has_ranges = (each,), (self.count,), False

    @property
    def is_plain(self) -> bool:
        return False

    def at(self, cell: int) -> Coordinates:
        return self._read(self._positions[cell], cell)

    def __iter__(self) -> Iterator[Coordinates]:
        return map(self._read, self._positions, range(self.count))


def _rows(values: tuple[Any, ...]) -> Iterator[Iterator[Coordinates]]:
    """Like `itertools.product`, but it does not list the ranges first."""
    first, *later = (i for i, value in enumerate(values) if isinstance(value, range))
    if not later:
        yield zip(*(v if i == first else repeat(v) for i, v in enumerate(values)), strict=False)
        return
    for value in values[first]:
        yield from _rows((*values[:first], value, *values[first + 1 :]))
