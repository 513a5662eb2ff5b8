"""Answers from a built-in game's theorem. A formula is worked out on integers or on arrays."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winlose._model.cells import Cells
from winlose._model.errors import LimitError
from winlose._model.position import Position
from winlose._model.question import GRUNDY, WINS, Question
from winlose._model.table import IMPOSSIBLE, Gap, Table
from winlose._rule.rule import Rule

from .batch import Batch
from .job import Job
from .kept import Kept
from .method import Method
from .stops import Declined

#: A formula gets int64 arrays if all coordinates are below this, or else arrays of Python's ints.
WORD_SAFE = 2**30
_BLOCK = 1 << 20


class Theorem(Method):
    name, cost = "theorem", 1
    title = "the game's theorem"
    _knows_grundy = False

    def check(self, question: Question, position: Position) -> None:
        if not self.rule.options.theorem:
            raise Declined("theorem=False")
        self.require_declared_moves()
        self.require_normal_play(question, self._knows_grundy)

    def describe(self) -> str:
        known = "Who wins, and by which moves, comes"
        if self._knows_grundy:
            known = "Who wins, by which moves, and Grundy values come"
        return (
            f"{known} from a theorem: {self.rule.declared.theorem}\n"
            "With using(theorem=False) every answer comes from a search."
        )


class FormulaTheorem(Theorem):
    def __init__(self, rule: Rule, kept: Kept) -> None:
        super().__init__(rule, kept)
        assert rule.declared.formula
        self._formula, self._floor = rule.declared.formula, rule.declared.floor or 0
        self._knows_grundy = self._formula.is_grundy
        self._coordinates = rule.signature.coordinates

    def ask(self, question: Question, position: Position, job: Job) -> int:
        self.check(question, position)
        return question.of_grundy(int(self._formula.value(*self._coordinates(position))))

    def moves_to(
        self, position: Position, value: int, most: int | None, job: Job
    ) -> Iterator[Position]:
        self.check(GRUNDY if value else WINS, position)

        def has_value(move: tuple[int, ...]) -> bool:
            job.step()
            return bool(self._formula.value(*move) == value)

        candidates = self._formula.candidates(value, *self._coordinates(position))
        return filter(has_value, dict.fromkeys(candidates))

    def line_size(self, position: Position) -> int:
        self.check(WINS, position)
        at = self._coordinates(position)
        return 0 if self._formula.value(*at) else len(at) * self._formula.plies_when_lost(*at)

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        question = table.question
        self.check(question, batch.samples[0])
        cells = batch.columns(self._coordinates)
        if cells is None:
            return super().fill(batch, table, job)
        values, job.cells_done = table.values.reshape(cells.shape), table.first
        for block in _blocks(cells.shape):
            arrays = _narrowed(_coordinates(cells, block))
            found = self._formula.value(*(np.maximum(array, self._floor) for array in arrays))
            try:
                values[block] = found != 0 if question.loss_and_win else found
            except OverflowError:
                raise LimitError(
                    "a Grundy value is too large for an int64 array; ask for one position at a time"
                ) from None
            if question.loss_and_win not in (None, (0, 1)):
                values[block] = np.array(question.loss_and_win, question.dtype)[values[block]]
            for where in filter(np.any, (array < self._floor for array in arrays)):
                impossible = np.broadcast_to(where, values[block].shape)
                if table.gaps is None:
                    raise Gap(job.cells_done + int(impossible.argmax()))
                table.gaps.reshape(cells.shape)[block][impossible] = IMPOSSIBLE
            job.cells_done += values[block].size
            job.report()


def _blocks(shape: tuple[int, ...]) -> Iterator[tuple[slice, ...]]:
    """Slices that cut a table into runs of consecutive cells, none of them large."""
    axis = next(i for i in range(len(shape)) if math.prod(shape[i + 1 :]) <= _BLOCK)
    step = _BLOCK // math.prod(shape[axis + 1 :])
    for outer in np.ndindex(shape[:axis]):
        for first in range(0, shape[axis], step):
            whole = [slice(None)] * (len(shape) - axis - 1)
            yield (*(slice(i, i + 1) for i in outer), slice(first, first + step), *whole)


def _coordinates(cells: Cells, block: tuple[slice, ...]) -> Iterator[NDArray[Any]]:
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


def _narrowed(arrays: Iterable[NDArray[Any]]) -> list[NDArray[Any]]:
    arrays = list(arrays)
    is_small = all(max(-int(a.min()), int(a.max())) < WORD_SAFE for a in arrays)
    return [array.astype(np.int64 if is_small else object) for array in arrays]
