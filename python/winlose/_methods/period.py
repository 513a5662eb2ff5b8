"""Games on one heap, answered from their sequence of Grundy values and its period."""

import dataclasses
import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from winlose import _core
from winlose._model.cells import Cells
from winlose._model.errors import LimitError
from winlose._model.period import Period
from winlose._model.sum import Sum
from winlose._model.table import Gap, Table
from winlose._model.text import brief

from .job import Job
from .shortcut import Shortcut
from .stops import explain_stop

T = TypeVar("T")
#: Unless told otherwise, a period is sought among this many heaps, and for this many of the core's
#: steps: about a minute's worth.
DEFAULT_LIMIT = 2**25
_DEFAULT_STEPS = 4 * 10**9
_NO_LIMIT = 2**64 - 1
_MOST_HEAPS = 2**32 - 2
_WORD = 2**62


class HeapRules(NamedTuple):
    """The amounts that may be taken, by what they leave."""

    leave_none: tuple[int, ...]
    leave_one: tuple[int, ...]
    leave_two: tuple[int, ...] = ()
    unequal: bool = False


@dataclasses.dataclass
class HeapSequence(Shortcut):
    rules: HeapRules
    #: Whether answers may rest on a period.
    uses_period: bool

    def __post_init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        none, one, two = ([min(take, _WORD) for take in takes] for takes in self.rules[:3])
        self._heaps = _core.Heaps(none, one, two, self.rules.unequal)
        self._process = os.getpid()
        self._proved: Period | None = None

    def _call(self, work: Callable[[Any], T], job: Job, first_cell: int = 0) -> T:
        try:
            return work(job.for_core())
        except _core.Stopped as stop:
            reason, *details = stop.args
        if reason == "gap":
            raise Gap(first_cell + details[0])
        raise explain_stop(reason, tuple(details), job)

    def _extend(
        self, length: int, until_periodic: bool, steps: int, job: Job
    ) -> tuple[_core.Heaps, int, int]:
        """The sequence, how long it is, and how many of its values prove a period, or 0."""
        if self._process != os.getpid():
            self.clear()  # Another thread may have been extending it at the fork.
        heaps = self._heaps
        known, found = self._call(lambda b: heaps.extend(length, until_periodic, steps, b), job)
        if found:
            self._proved = Period(period=found[1], preperiod=found[0])
        return heaps, known, found[2] if found else 0

    def period(self, limit: int | None, job: Job) -> Period | None:
        if self.rules.unequal:
            return None  # No theorem could prove one.
        length = DEFAULT_LIMIT if limit is None else limit
        steps = _DEFAULT_STEPS if limit is None else _NO_LIMIT
        heaps, _, _ = self._extend(min(length, _MOST_HEAPS), True, steps, job)
        self._call(heaps.search_period, job)
        proof_length = self._extend(0, True, steps, job)[2]
        return self._proved if proof_length and (limit is None or proof_length <= limit) else None

    def _reaching(self, heap: int, job: Job) -> tuple[_core.Heaps, Period | None]:
        """The sequence as far as this heap, or with a period to stand for the rest."""
        may_repeat = self.uses_period and not self.rules.unequal
        if heap < min(job.memory // 6, _MOST_HEAPS):
            heaps, known, _ = self._extend(heap + 1, may_repeat, _NO_LIMIT, job)
            return heaps, None if known > heap else self._proved
        reason = "no theorem gives this game a period" if self.uses_period else "theorem=False"
        if may_repeat:
            heaps, known, _ = self._extend(DEFAULT_LIMIT, True, _DEFAULT_STEPS, job)
            if self._proved:
                return heaps, self._proved
            reason = f"the first {known:,} prove no period; game.period(limit=...) looks further"
        raise LimitError(
            f"a heap of {brief(heap)} needs the Grundy value of every smaller one, which is past "
            f"{job.describe_memory()} or the limit of {_MOST_HEAPS:,} heaps, and {reason}"
        )

    def value(self, position: int, job: Job) -> int:
        heaps, period = self._reaching(position, job)
        if period and position >= period.preperiod:
            position = period.preperiod + (position - period.preperiod) % period.period
        return self._call(lambda budget: heaps.value(position, budget), job)

    def fill(self, question: str, cells: Cells, table: Table, job: Job) -> bool:
        (axis,) = cells.values
        grid = cells.grid([axis])
        if grid is None:
            return False
        largest = max(axis[0], axis[-1]) if isinstance(axis, range) else int(np.max(axis))
        heaps, _ = self._reaching(max(largest, 0), job)
        self._call(lambda b: heaps.table(question, grid, table.for_core(), b), job, table.first)
        return True

    def _values(self, first: int, step: int, count: int, job: Job) -> NDArray[np.int64]:
        heaps, period = self._reaching(max(first, first + step * (count - 1)), job)
        if period and first > _WORD:
            first -= (first - _WORD) // period.period * period.period
        values = np.empty(count, np.int64)
        grid: Any = [count], [(first, step, [1])]
        self._call(lambda budget: heaps.table("grundy", grid, (values, None), budget), job)
        return values

    def moves_to(self, position: int, value: int, most: int | None, job: Job) -> Iterator[Any]:
        none, one, two = map(frozenset, self.rules[:3])
        for take in sorted(none | one | two):
            rest = position - take
            if rest == 0 == value and take in none:
                yield 0
            if rest > 0 and take in one and self.value(rest, job) == value:
                yield rest
            if rest > 1 and take in two:
                yield from (Sum(side, rest - side) for side in self._sides(rest, value, most, job))

    def _sides(self, rest: int, value: int, most: int | None, job: Job) -> Iterator[int]:
        """The smaller sides of the splits that have the value."""
        half = (rest - self.rules.unequal) // 2
        period = self._reaching(rest, job)[1]
        # Once both sides are in the period, the values of the splits repeat too.
        end = min(half, period.preperiod + period.period) if period else half
        repeating = []
        for first in range(1, end + 1, 1 << 16):
            count = min(1 << 16, end + 1 - first)
            sums = self._values(first, 1, count, job) ^ self._values(rest - first, -1, count, job)
            for side in (np.flatnonzero(sums == value) + first).tolist():
                repeating += [side] * bool(period and side > period.preperiod)
                yield side
        if period and repeating:
            if most is not None and half // period.period * len(repeating) > most:
                raise LimitError(
                    "the winning moves are too many to list; best_move gives one of them"
                )
            for shift in range(period.period, half, period.period):
                yield from (side + shift for side in repeating if side + shift <= half)

    def line_size(self, position: int) -> int:
        takes = (*self.rules.leave_one, *self.rules.leave_two)
        return position // (2 * max(takes) + 3) if takes else 0

    def explain(self) -> str:
        method = " by the method of rare and common values" * bool(self.rules.leave_two)
        words = (
            f"Who wins comes from the Grundy values of heaps 0, 1, 2, …, computed in Rust{method}."
        )
        if self._proved and self.uses_period:
            period, start = self._proved.period, self._proved.preperiod
            return f"{words} They are proved to repeat with period {period:,} from heap {start:,}."
        stops = self.uses_period and not self.rules.unequal
        return words + " That stops as soon as the periodicity theorem applies." * stops
