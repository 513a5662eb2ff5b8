"""The losing cells of a table that need not fit in memory."""

import contextlib
import math

import numpy as np
from numpy.typing import NDArray

from winlose._methods.batch import Spanned
from winlose._methods.job import Job
from winlose._methods.stops import Declined
from winlose._model.cells import Cells, EachCells, is_axis
from winlose._model.errors import LimitError
from winlose._model.outcome import Outcome
from winlose._model.question import OUTCOME
from winlose._model.table import UNDECIDED, Table
from winlose._model.text import brief, size

from .answers import Answers
from .chooser import Chooser
from .positions import Positions
from .sums import undecided

#: Cells that are asked about at a time, and that are turned into coordinates at a time.
_PIECE, _ROWS = 1 << 24, 1 << 14
_WORD = np.iinfo(np.int64)


def losing_cells(
    cells: Cells, chooser: Chooser, positions: Positions, job: Job
) -> NDArray[np.int64]:
    """A row of coordinates for each."""
    if isinstance(cells, EachCells):
        return _among_each(cells, chooser, positions, job)
    axes = cells.with_values([value for value in cells.values if is_axis(value)])
    if not cells.count:
        return np.empty((0, len(axes.values)), np.int64)
    if cells.count > _WORD.max:
        raise LimitError("losing takes a table of fewer than 2**63 cells; ask for less")
    if not all(_WORD.min <= low and high <= _WORD.max for low, high in axes.bounds()):
        raise ValueError(
            "losing gives an int64 array, which cannot hold these coordinates; ask for "
            "outcome(...) == wl.LOSS instead"
        )
    found = None
    if cells.has_ranges and cells.is_plain and not positions.has_start:
        job.cells = cells.count
        with contextlib.suppress(Declined):
            found = chooser.losing(Spanned(cells, chooser.rule), job)
            _require_room(len(found), axes, job)
            found.sort()
    if found is None:
        found = _by_pieces(cells, axes, chooser, positions, job)
    return _coordinates(found, axes)


def _by_pieces(
    cells: Cells, axes: Cells, chooser: Chooser, positions: Positions, job: Job
) -> NDArray[np.int64]:
    answers, found = Answers(OUTCOME, chooser, positions, job), []
    first = total = 0
    for piece in cells.pieces(max(min(_PIECE, job.memory // 32), 1)):
        is_lost = _is_lost(answers.table(piece, masked=True), piece, positions)
        total += int(np.count_nonzero(is_lost))
        _require_room(total, axes, job)
        found.append(np.flatnonzero(is_lost) + first)
        first, job.reserved = first + piece.count, 8 * total
    return np.concatenate(found)


def _is_lost(table: Table, cells: Cells, positions: Positions) -> NDArray[np.bool_]:
    if table.gaps.max(initial=0) == UNDECIDED:
        position = positions.of_cell(cells.at(int(table.gaps.argmax())))
        raise undecided(OUTCOME.noun, position, can_mask=False)
    return np.asarray(table.values == Outcome.LOSS.value)


def _among_each(
    cells: EachCells, chooser: Chooser, positions: Positions, job: Job
) -> NDArray[np.int64]:
    """A row for each losing position, if they are all as many integers."""
    signature = positions.signature
    width = len(signature.completed(cells.at(0))) if cells.count else len(signature.names)
    for row in map(signature.completed, cells):
        job.report()
        if len(row) != width or not all(isinstance(n, int) and abs(n) < 2**63 for n in row):
            raise ValueError(
                f"losing gives rows of int64, which cannot hold {brief(signature.position(row))}; "
                "write [p for p, o in zip(each, game.outcome(each)) if o == wl.LOSS]"
            )
    table = Answers(OUTCOME, chooser, positions, job).table(cells, masked=True)
    lost = np.flatnonzero(_is_lost(table, cells, positions))
    rows = np.empty((len(lost), width), np.int64)
    for number, cell in enumerate(lost):
        rows[number] = np.array(signature.completed(cells.at(int(cell))))
    return rows


def _require_room(count: int, axes: Cells, job: Job) -> None:
    if (needed := 8 * count * (len(axes.values) + 1)) > job.memory:
        raise LimitError(
            f"{count:,} losing cells or more need {size(needed)}, more than "
            f"{job.describe_memory()}; ask for less, or raise the budget with "
            "game.using(memory=...)"
        )


def _coordinates(numbers: NDArray[np.int64], axes: Cells) -> NDArray[np.int64]:
    rows = np.empty((len(numbers), len(axes.values)), np.int64)
    for first in range(0, len(numbers), _ROWS):
        part = numbers[first : first + _ROWS]
        for column, axis in enumerate(axes.values):
            if isinstance(axis, range):
                index = part // math.prod(axes.shape[column + 1 :]) % axes.shape[column]
                # The sum fits in a word even where the product does not.
                values = index * np.uint64(axis.step % 2**64).astype(np.int64) + axis.start
            else:
                values = np.broadcast_to(axis, axes.shape).flat[part]
            rows[first : first + _ROWS, column] = values
    return rows
