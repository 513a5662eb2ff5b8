"""Theorems that are formulas, worked out on Python's integers or on whole arrays."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from winlose._model.cells import Cells
from winlose._model.errors import LimitError
from winlose._model.table import IMPOSSIBLE, Gap, Table

from .job import Job
from .shortcut import Shortcut, loss_and_win

#: A formula gets int64 arrays if all coordinates are below this, or else arrays of Python's ints.
WORD_SAFE = 2**30
_BLOCK = 1 << 20


@dataclasses.dataclass(frozen=True)
class Formula(Shortcut):
    theorem: str
    #: Of the coordinates, each an int or an array.
    formula: Callable[..., Any]
    #: Of a value and the coordinates: next positions, among them all that have the value.
    candidates: Callable[..., Iterable[tuple[int, ...]]]
    has_grundy: bool = True
    floor: int = 0
    plies_when_lost: Callable[..., int] = lambda *_: 0

    def value(self, position: tuple[int, ...], job: Job) -> int:
        return int(self.formula(*position))

    def moves_to(self, position: Any, value: int, most: int | None, job: Job) -> Iterator[Any]:
        for move in dict.fromkeys(self.candidates(value, *position)):
            job.step()
            if self.formula(*move) == value:
                yield move

    def line_size(self, position: Any) -> int:
        return 0 if self.formula(*position) else len(position) * self.plies_when_lost(*position)

    def explain(self) -> str:
        known = (
            "Who wins, by which moves, and Grundy values come"
            if self.has_grundy
            else "Who wins, and by which moves, comes"
        )
        return f"{known} from a theorem, exact at any size: {self.theorem}"

    def fill(self, question: str, cells: Cells, table: Table, job: Job) -> bool:
        values = table.values.reshape(cells.shape)
        for block in _blocks(cells.shape):
            arrays = _narrowed(_coordinates(cells, block))
            too_small = [array < self.floor for array in arrays]
            found = self.formula(*(np.maximum(array, self.floor) for array in arrays))
            try:
                if question == "grundy":
                    values[block] = found
                else:
                    values[block] = found != 0
                    if question == "outcome":
                        values[block] = np.array(loss_and_win(question), np.int8)[values[block]]
            except OverflowError:
                raise LimitError(
                    "a Grundy value is too large for an int64 array; ask for one position at a time"
                ) from None
            for where in filter(np.any, too_small):
                impossible = np.broadcast_to(where, values[block].shape)
                if table.gaps is None:
                    raise Gap(table.first + job.cells_done + int(impossible.argmax()))
                table.gaps.reshape(cells.shape)[block][impossible] = IMPOSSIBLE
            job.cells_done += values[block].size
            job.report()
        return True


def _blocks(shape: tuple[int, ...]) -> Iterator[tuple[slice, ...]]:
    """Slices that cut a table into runs of consecutive cells, none of them large."""
    axis = next(i for i in range(len(shape)) if math.prod(shape[i + 1 :]) <= _BLOCK)
    step = _BLOCK // math.prod(shape[axis + 1 :])
    for outer in np.ndindex(shape[:axis]):
        for first in range(0, shape[axis], step):
            whole = [slice(None)] * (len(shape) - axis - 1)
            yield (*(slice(i, i + 1) for i in outer), slice(first, first + step), *whole)


def _coordinates(cells: Cells, block: tuple[slice, ...]) -> Iterator[Any]:
    """The block's coordinates as arrays that broadcast together, each no larger than it must be."""
    axes, ones = iter(range(len(block))), (1,) * len(block)
    for value in cells.values:
        if isinstance(value, range):
            part = value[block[axis := next(axes)]]
            is_small = max(map(abs, (part.start, part.stop, part.step))) < 2**62
            array = (
                np.arange(part.start, part.stop, part.step) if is_small else np.array(part, object)
            )
            yield array.reshape((*ones[:axis], -1, *ones[axis + 1 :]))
        else:
            array = value if isinstance(value, np.ndarray) else np.array(int(value), object)
            array = array.reshape((ones + array.shape)[-len(block) :])
            yield array[
                tuple(s if n > 1 else slice(None) for s, n in zip(block, array.shape, strict=True))
            ]


def _narrowed(arrays: Iterable[Any]) -> list[Any]:
    arrays = list(arrays)
    is_small = all(max(-int(a.min()), int(a.max())) < WORD_SAFE for a in arrays)
    return [array.astype(np.int64 if is_small else object) for array in arrays]
