"""Fitting a law to the cells of a table, and confirming it on larger ones."""

import contextlib
import functools
import inspect
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from winlose import _core
from winlose._ask.solver import Solver
from winlose._methods.job import Job
from winlose._model.cells import Cells, EachCells, is_axis
from winlose._model.deadline import Deadline
from winlose._model.errors import LimitError
from winlose._model.question import OUTCOME, WINS, Question
from winlose._model.table import Table
from winlose._model.text import brief
from winlose._rule.options import check_timeout

from .evidence import rests_on_finished_games, still_in_play
from .law import Guess
from .tidy import read
from .tree import Constant, Coordinate

_MOST_CELLS = 400_000
_FEWEST_CELLS = 8
_FITTED_SHARE = 0.75
#: For one, two and three axes: how many times longer each is made, and its least length then.
_WIDER = {1: (8, 4096), 2: (2, 48), 3: (2, 16)}


class _Points(NamedTuple):
    coordinates: NDArray[np.int64]
    values: NDArray[np.int64]


def _points(cells: Cells, table: Table, skipped: tuple[int, ...] = ()) -> _Points:
    """The answered cells, smallest first, without a corner of the shape `skipped`."""
    answered = table.gaps == 0
    if skipped:
        answered[tuple(map(slice, skipped))] = False
    if cells.count > _MOST_CELLS:
        # All the smallest cells, where exceptions gather, and a scattering of the rest.
        kept = np.zeros(cells.shape, bool)
        kept[(slice(int((_MOST_CELLS / 2) ** (1 / kept.ndim))),) * kept.ndim] = True
        kept.reshape(-1)[np.random.default_rng(0).integers(cells.count, size=_MOST_CELLS // 2)] = (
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
    extents = np.maximum(np.abs(coordinates).max(axis=0, initial=0), 1)
    order = np.argsort((np.abs(coordinates) / extents).max(axis=1), kind="stable")
    return _Points(coordinates[order], table.values[index][order].astype(np.int64))


def _longer(axis: object, times: float, at_least: int) -> object:
    if not isinstance(axis, range) or len(axis) == 1:
        return axis
    length = max(math.ceil(times * len(axis)), at_least)
    return range(axis.start, axis.start + axis.step * length, axis.step)


def _beyond(solver: Solver, question: Question, cells: Cells, deadline: Deadline) -> _Points | None:
    """Cells of a larger table, as far as there is one and time to solve it."""
    lengths = [len(axis) for axis in cells.values if isinstance(axis, range) and len(axis) > 1]
    found = None
    if not lengths or math.prod(lengths) > 10 * _MOST_CELLS:
        return None
    factor, least = _WIDER[len(lengths)]
    # Past the table the rule may have no meaning, and may raise whatever it likes.
    with contextlib.suppress(Exception), deadline.enforced():
        for times, at_least in ((1.25, 0), (2, 0), (factor, least)):
            wider = [_longer(value, times, at_least) for value in cells.values]
            table = solver.table(question, wider)
            found = _points(Cells([""] * len(wider), wider), table, cells.shape)
    return found


def _axes(cells: Cells, names: Sequence[str]) -> tuple[Coordinate, ...]:
    axes = {Coordinate(i, names[i]): axis for i, axis in enumerate(cells.values) if is_axis(axis)}
    if not 1 <= len(axes) <= 3:
        raise ValueError(
            f"guess needs one to three coordinates that are ranges or arrays, not {len(axes)}"
        )
    for coordinate, axis in axes.items() if cells.count else ():
        ends = (axis[0], axis[-1]) if isinstance(axis, range) else (axis.min(), axis.max())
        if max(abs(int(end)) for end in ends) >= 2**58:
            raise LimitError(
                f"guess takes coordinates below 2**58; give {coordinate.name} smaller values"
            )
    return tuple(axes)


def _as_ranges(cells: Cells) -> Sequence[object]:
    """Rising ranges in place of falling ones, and of arrays that fill an evenly spaced grid."""
    values = [v[::-1] if isinstance(v, range) and v.step < 0 else v for v in cells.values]
    arrays = {i: v for i, v in enumerate(values) if is_axis(v) and not isinstance(v, range)}
    if not arrays or not 0 < cells.count <= 10 * _MOST_CELLS:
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


def _scope(name: str, value: object) -> str:
    """What a reader would not assume about a coordinate: the law says nothing of other values."""
    if not is_axis(value):
        return f"{name} = {brief(value)}"
    if not isinstance(value, range):
        return ""
    if len(value) == 1:
        return f"{name} = {value.start}"
    if value.step > 1:
        return f"{name} ∈ {{{', '.join(str(value.start + k * value.step) for k in range(3))}, …}}"
    return f"{name} ≥ {value.start}" if value.start > 1 else ""


def _parameters(names: Sequence[str], optional: Sequence[str]) -> inspect.Signature:
    """A law is for one number of heaps, so each `heaps[i]` is a parameter of its own."""
    parameter = functools.partial(inspect.Parameter, kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
    required = [parameter(name.replace("[", "_").rstrip("]")) for name in names]
    return inspect.Signature([*required, *(parameter(name, default=None) for name in optional)])


def guess(
    solver: Solver, question: Question, coords: Sequence[object], timeout: float
) -> Guess | None:
    check_timeout(timeout)
    cells = solver.positions.cells(coords)
    if isinstance(cells, EachCells):
        raise ValueError(
            "guess finds laws of integers, so it takes ranges and not wl.Each(...); say how "
            "integers make a position with game.using(start=...), or test a law with check"
        )
    with solver.job() as job:
        return _fit(solver, question, cells, timeout, job)


def _fit(
    solver: Solver, question: Question, given: Cells, timeout: float, job: Job
) -> Guess | None:
    deadline, signature = Deadline(timeout), solver.positions.signature
    sooner = deadline.part(timeout / 4)
    names = signature.first_names(len(given.values))
    axes = _axes(given, names)
    cells = Cells(names, _as_ranges(given))
    inside = _points(cells, solver.table(question, cells.values))
    if len(inside.values) < _FEWEST_CELLS:
        return None
    outside = _beyond(solver, question, cells, sooner)
    coordinates, values = map(np.concatenate, zip(*filter(None, (inside, outside)), strict=True))
    answers = (False, True) if question is WINS else question.loss_and_win
    if answers and not np.isin(values, answers).all():
        answers = None
    if answers:
        values = (values == answers[1]).astype(np.int64)
    known, fitted = len(inside.values), int(len(inside.values) * _FITTED_SHARE)
    excusable = known if len(values) >= 3 * known else fitted // 2
    # The search looks at the clock only now and then, so it is told to stop a little early.
    seconds = max(deadline.left - 0.15 * timeout, 0.1 * timeout)
    found = _core.find_law(
        coordinates.reshape(-1), values, bool(answers), fitted, excusable, seconds, job.for_core([])
    )
    if found is None:
        return None
    tree, wrong = found
    law = read(tree, axes)
    in_play = still_in_play(solver, cells, axes, coordinates, timeout / 10)
    if rests_on_finished_games(law, len(wrong), values, in_play):
        return None
    misfits = sorted(zip(coordinates[wrong].tolist(), values[wrong].tolist(), strict=True))
    exceptions = {
        at[0] if len(at) == 1 else tuple(at): answers[value] if answers else value
        for at, value in misfits
    }
    setting = ", ".join(filter(None, map(_scope, names, cells.values)))
    return Guess(
        question.name,
        int(in_play[fitted:].sum()),
        exceptions,
        _parameters(names, signature.names[len(names) :]),
        len(names),
        Constant(bool(law.value)) if answers and isinstance(law, Constant) else law,
        answers,
        axes,
        setting,
        fitted,
        int(in_play[known:].sum()),
        int((~in_play[fitted:]).sum()),
        question is WINS and not solver.table(OUTCOME, cells.values).result().all(),
    )
