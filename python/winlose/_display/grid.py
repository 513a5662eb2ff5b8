"""From the coordinates of a question to the axes of its plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winlose._model.each import Each
from winlose._model.text import brief

# Beyond this, matplotlib's floats no longer place neighbouring integers reliably.
_LARGEST = 10**12


@dataclass(frozen=True)
class Scale:
    """One axis of a plot."""

    label: str
    dimension: int  # Of the table.
    centres: NDArray[np.float64]  # Of the cells, increasing.
    order: slice | NDArray[np.intp]  # Sorts the table's dimension to match.
    coordinate: int | None  # Which of the question's coordinates it shows.

    @property
    def edges(self) -> NDArray[np.float64]:
        """Where the cells meet, and both ends."""
        centres = self.centres
        if len(centres) == 1:
            return np.array([centres[0] - 0.5, centres[0] + 0.5])
        middles = (centres[1:] + centres[:-1]) / 2
        first, last = 2 * centres[0] - middles[0], 2 * centres[-1] - middles[-1]
        return np.concatenate([[first], middles, [last]])


def varies(value: object) -> bool:
    return isinstance(value, range | Each) or (isinstance(value, np.ndarray) and value.ndim > 0)


def check(names: Sequence[str], coords: Sequence[Any], verb: str) -> None:
    """Refuse what cannot be plotted, before any time goes into solving it."""
    if each := [value for value in coords if isinstance(value, Each)]:
        if not each[0]:
            raise ValueError(f"nothing to {verb}: wl.Each(...) is empty")
        return
    for name, value in zip(names, coords, strict=False):
        if isinstance(value, list):
            raise TypeError(
                f"{name} is a list: to {verb} over it, write a range or numpy.array(...)"
            )
        if varies(value) and not (value if isinstance(value, range) else value.size):
            raise ValueError(f"nothing to {verb}: {name} is empty ({brief(value)})")
    if not any(varies(value) for value in coords):
        raise ValueError(
            f"{verb} needs an axis: give one or two coordinates as ranges, such as range(1, 40); "
            "board and tree show a single position"
        )
    count = sum(isinstance(value, range) for value in coords)
    if not count:
        shapes = [value.shape[::-1] for value in coords if varies(value)]
        count = len({i for shape in shapes for i, length in enumerate(shape) if length != 1})
    if count > 2:
        raise ValueError(
            f"{verb} draws one or two axes, not {count}: give the other coordinates single values"
        )


def scales(names: Sequence[str], coords: Sequence[Any], shape: tuple[int, ...]) -> list[Scale]:
    """The x axis, then the y axis if there is one, for a table of this shape."""
    if isinstance(coords[0], Each):
        return [Scale("index", 0, np.arange(shape[0], dtype=np.float64), slice(None), 0)]
    ranges = [i for i, value in enumerate(coords) if isinstance(value, range)]
    if ranges:
        return [_of_range(names[i], d, coords[i], i) for d, i in enumerate(ranges)]
    dimensions = [d for d, length in enumerate(shape) if length > 1] or [0]
    found = [_of_arrays(names, coords, shape, d) for d in dimensions]
    return sorted(found, key=lambda s: len(coords) if s.coordinate is None else s.coordinate)


def arrange(table: NDArray[Any], axes: Sequence[Scale]) -> NDArray[Any]:
    """The table indexed `[x, y]`, both increasing. With one axis, `y` has length 1."""
    table = np.moveaxis(table, [scale.dimension for scale in axes], range(len(axes)))
    table = table.reshape(len(axes[0].centres), -1)[axes[0].order]
    return table[:, axes[1].order] if len(axes) == 2 else table


def _of_range(name: str, dimension: int, values: range, coordinate: int) -> Scale:
    order = slice(None, None, 1 if values.step > 0 else -1)
    values = values[order]
    step = values.step if len(values) > 1 else 1
    steps = np.arange(len(values), dtype=np.float64)
    if max(abs(values[0]), abs(values[-1])) <= _LARGEST:
        return Scale(name, dimension, values[0] + step * steps, order, coordinate)
    stride = "" if step == 1 else f"{brief(step)} "
    index = "ij"[dimension]
    label = f"{index}, where {name} = {brief(values[0])} + {stride}{index}"
    return Scale(label, dimension, steps, order, coordinate)


def _of_arrays(
    names: Sequence[str], coords: Sequence[Any], shape: tuple[int, ...], dimension: int
) -> Scale:
    """By the first array that changes along this dimension alone and never repeats."""
    for i, array in enumerate(coords):
        if not varies(array):
            continue
        lines = np.moveaxis(np.broadcast_to(array, shape), dimension, -1)
        line = lines[(0,) * (len(shape) - 1)]
        values, order = np.unique(line, return_index=True)
        if len(values) < len(line) or (lines != line).any():
            continue
        least, greatest = int(values[0]), int(values[-1])
        if max(abs(least), abs(greatest)) <= _LARGEST:
            return Scale(names[i], dimension, values.astype(np.float64), order, i)
        if greatest - least <= _LARGEST:
            offsets = (values - values[0]).astype(np.float64)
            index = "j" if max(shape[:dimension], default=1) > 1 else "i"
            label = f"{index}, where {names[i]} = {least} + {index}"
            return Scale(label, dimension, offsets, order, i)
    label = "index" if len(shape) == 1 else f"index along axis {dimension}"
    return Scale(label, dimension, np.arange(shape[dimension], dtype=np.float64), slice(None), None)
