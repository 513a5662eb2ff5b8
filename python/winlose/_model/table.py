"""The arrays that hold a question's answers."""

import copy
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from winlose._methods.job import Job

from .errors import LimitError
from .text import brief, size

if TYPE_CHECKING:
    from winlose._core import _Sheet

IMPOSSIBLE = 1
UNDECIDED = 2

DTYPES = {"wins": np.bool_, "outcome": np.int8, "grundy": np.int64, "remoteness": np.int64}


def check_question(of: Any) -> None:
    if not isinstance(of, str) or of not in DTYPES:
        raise ValueError(f"of must be one of {', '.join(map(repr, DTYPES))}, not {brief(of)}")


class Gap(Exception):
    """The cell with this number has no answer, in a table that has no mask."""


class Table:
    """`values`, and if it is masked, `gaps`: 0, `IMPOSSIBLE` or `UNDECIDED` for each cell."""

    def __init__(self, question: str, shape: tuple[int, ...], masked: bool, job: Job) -> None:
        needed = np.dtype(DTYPES[question]).itemsize + masked
        for length in shape:
            needed *= length if all(shape) else 1
        if needed > job.memory or max(shape, default=0) >= 2**59:
            raise _too_large(shape, needed, f"more than {job.describe_memory()}")
        try:
            self.values: NDArray[Any] = np.empty(shape, DTYPES[question])
            self.gaps: Any = np.zeros(shape, np.uint8) if masked else None
        except (MemoryError, ValueError):
            raise _too_large(shape, needed, "more memory than this machine gives") from None
        job.reserved += needed
        job.cells = self.values.size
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
        self.values.flat[cell] = answer or 0

    def for_core(self) -> "_Sheet":
        values = self.values.reshape(-1)
        gaps = None if self.gaps is None else self.gaps.reshape(-1)
        return values.view(np.int8) if values.dtype == bool else values, gaps

    def result(self) -> NDArray[Any]:
        if self.gaps is None:
            return self.values
        return np.ma.MaskedArray(self.values, mask=self.gaps != 0)


def _too_large(shape: tuple[int, ...], needed: int, reason: str) -> LimitError:
    lengths = " × ".join(f"{n:,}" if n < 10**30 else brief(n) for n in shape)
    return LimitError(
        f"a table of {lengths} needs {size(needed)}, {reason}; ask for less, with a step or in "
        "pieces, or raise the budget with game.using(memory=...)"
    )
