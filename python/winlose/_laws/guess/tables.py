"""The cells that a law is fitted to, and the larger ones on which it is confirmed."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winlose._ask.solver import Solver
from winlose._model.cells import Cells, is_axis
from winlose._model.deadline import Deadline
from winlose._model.question import Question
from winlose._model.table import Table

MOST_CELLS = 400_000
#: Beside a long axis, one with no more values than this is taken for a few rows.
FEW_ROWS = 8
#: By the number of axes: how many times longer each is made, and its least length then.
_WIDER = {1: (8, 4096), 2: (2, 48), 3: (2, 16), 4: (2, 10), 5: (1.5, 8), 6: (1.5, 6)}


class Points(NamedTuple):
    coordinates: NDArray[np.int64]
    values: NDArray[np.int64]


def joined(*parts: Points | None) -> Points:
    return Points(*map(np.concatenate, zip(*filter(None, parts), strict=True)))


def short_axes(cells: Cells) -> list[int]:
    lengths = {i: len(axis) for i, axis in enumerate(cells.values) if isinstance(axis, range)}
    has_long = max(lengths.values(), default=0) > 2 * FEW_ROWS
    return [place for place, length in lengths.items() if has_long and length <= FEW_ROWS]


def points(cells: Cells, table: Table, skipped: tuple[int, ...] = ()) -> Points:
    """The answered cells, smallest first, without a corner of the shape `skipped`."""
    answered = table.gaps == 0
    if skipped:
        answered[tuple(map(slice, skipped))] = False
    if cells.count > MOST_CELLS:
        # All the smallest cells, where exceptions gather, and a scattering of the rest.
        kept = np.zeros(cells.shape, bool)
        kept[(slice(int((MOST_CELLS / 2) ** (1 / kept.ndim))),) * kept.ndim] = True
        kept.reshape(-1)[np.random.default_rng(0).integers(cells.count, size=MOST_CELLS // 2)] = (
            True
        )
        answered &= kept
    index = np.nonzero(answered)
    ranges = iter(index)
    columns = [
        axis.start + axis.step * next(ranges)
        if isinstance(axis, range)
        else np.broadcast_to(axis, cells.shape)[index]
        for axis in filter(is_axis, cells.values)
    ]
    coordinates = np.stack(columns, axis=1).astype(np.int64)
    # Each axis is measured against its own length, so that the held-out cells ring the table.
    # No row of a strip is held out whole, as it may have a law of its own.
    extents = np.maximum(np.abs(coordinates).max(axis=0, initial=0), 1).astype(float)
    extents[(extents < FEW_ROWS) & (extents.max() > 2 * FEW_ROWS)] = np.inf
    order = np.argsort((np.abs(coordinates) / extents).max(axis=1), kind="stable")
    return Points(coordinates[order], table.values[index][order].astype(np.int64))


def _longer(axis: range, times: float, at_least: int) -> range:
    length = max(math.ceil(times * len(axis)), at_least)
    return range(axis.start, axis.start + axis.step * length, axis.step)


def beyond(
    solver: Solver, question: Question, cells: Cells, kept: Sequence[int], deadline: Deadline
) -> tuple[Cells, Table] | None:
    """A larger table, if there is one and time to solve it. The axes `kept` stay as they are."""
    axes = {
        i: axis for i, axis in enumerate(cells.values) if isinstance(axis, range) and i not in kept
    }
    axes, found = {place: axis for place, axis in axes.items() if len(axis) > 1}, None
    if not axes or cells.count > 10 * MOST_CELLS:
        return None
    # Past the table the rule may have no meaning, and may raise whatever it likes.
    with contextlib.suppress(Exception), deadline.enforced():
        for times, at_least in ((1.25, 0), (min(2, _WIDER[len(axes)][0]), 0), _WIDER[len(axes)]):
            wider: list[Any] = list(cells.values)
            for place, axis in axes.items():
                wider[place] = _longer(axis, times, at_least)
            if found is None or tuple(wider) != found[0].values:
                found = Cells([""] * len(wider), wider), solver.table(question, wider)
    return found


def as_ranges(cells: Cells) -> Sequence[object]:
    """Rising ranges in place of falling ones, and of arrays that fill an evenly spaced grid."""
    values = [v[::-1] if isinstance(v, range) and v.step < 0 else v for v in cells.values]
    arrays = {i: v for i, v in enumerate(values) if is_axis(v) and not isinstance(v, range)}
    if not arrays or not 0 < cells.count <= 10 * MOST_CELLS:
        return values
    ranges, place = list(values), np.zeros(cells.shape, np.int64)
    for i, array in arrays.items():
        levels = np.unique(array).astype(np.int64)
        step = int(np.gcd.reduce(np.diff(levels))) or 1
        ranges[i] = range(int(levels[0]), int(levels[-1]) + 1, step)
        place = place * len(levels) + np.searchsorted(levels, array)
    size = math.prod(len(ranges[i]) for i in arrays)
    is_grid = size == cells.count and np.count_nonzero(np.bincount(place.reshape(-1))) == size
    return ranges if is_grid else values


def periods(cells: Cells, table: Table) -> list[int | None]:
    """For each axis, the least shift along it that leaves the table as it is, if one shows."""
    values, is_known = table.values, table.gaps == 0

    def period(axis: int) -> int | None:
        own, known = np.moveaxis(values, axis, 0), np.moveaxis(is_known, axis, 0)
        for shift in range(1, min(len(own) * 4 // 5, 256) + 1):
            # One layer rules out most shifts.
            for end in (shift + 1, len(own)):
                both = known[shift:end] & known[: end - shift]
                if not both.any() or (both & (own[shift:end] != own[: end - shift])).any():
                    break
            else:
                return shift
        return None

    steps = [axis.step for axis in cells.values if isinstance(axis, range)]
    return [(shift := period(axis)) and shift * step for axis, step in enumerate(steps)]
