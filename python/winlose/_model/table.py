"""The arrays that hold a question's answers."""

import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .errors import LimitError
from .question import Question
from .text import brief

IMPOSSIBLE = 1
UNDECIDED = 2


class Gap(Exception):
    """The cell with this number has no answer, in a table that has no mask."""


class Table:
    """`values`, and if it is masked, `gaps`: 0, `IMPOSSIBLE` or `UNDECIDED` for each cell."""

    def __init__(self, question: Question, shape: tuple[int, ...], masked: bool) -> None:
        self.question = question
        self.values: NDArray[Any] = np.empty(shape, question.dtype)
        self.gaps: Any = np.zeros(shape, np.uint8) if masked else None
        #: The number of its first cell in the whole table.
        self.first = 0

    def part(self, first: int, count: int) -> Self:
        """A view of consecutive cells."""
        part = copy.copy(self)
        part.first = self.first + first
        part.values = self.values.reshape(-1)[first : first + count]
        if self.gaps is not None:
            part.gaps = self.gaps.reshape(-1)[first : first + count]
        return part

    def put(self, cell: int, answer: int | None, gap: int = UNDECIDED) -> None:
        if answer is None:
            if self.gaps is None:
                raise Gap(self.first + cell)
            self.gaps.flat[cell] = gap
        elif not -(2**63) <= answer < 2**63:
            raise LimitError(
                f"{self.question.noun} {brief(answer)} is too large for an int64 array; ask for "
                "one position at a time"
            )
        self.values.flat[cell] = answer or 0

    def put_all(self, cells: NDArray[np.int64], answers: list[int]) -> None:
        # It raises if any is too large.
        self.put(int(cells[0]), max(answers, key=abs))
        self.values.flat[cells] = answers

    def for_core(self) -> tuple[NDArray[Any], NDArray[np.uint8] | None]:
        values = self.values.reshape(-1)
        gaps = None if self.gaps is None else self.gaps.reshape(-1)
        return values.view(np.int8) if values.dtype == bool else values, gaps

    def result(self) -> NDArray[Any]:
        if self.gaps is None:
            return self.values
        return np.ma.MaskedArray(self.values, mask=self.gaps != 0)
