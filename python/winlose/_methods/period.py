"""Games on one heap, answered from their sequence of Grundy values and its period."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winlose import _core
from winlose._model.errors import LimitError
from winlose._model.period import Period
from winlose._model.position import Position
from winlose._model.question import GRUNDY, WINS, Question
from winlose._model.sum import Sum
from winlose._model.table import Table
from winlose._model.text import brief
from winlose._rule.declaration import HeapRules
from winlose._rule.rule import Rule

from .batch import Batch
from .job import Job
from .kept import Kept
from .method import Method
from .native import Native
from .stops import Declined, Unsuited, call_core

NOT_A_HEAP_GAME = "period needs an octal game or a finite subtraction game, on one heap"
#: Unless told otherwise, a period is sought among this many heaps, and for this many of the core's
#: steps: about a minute's worth.
DEFAULT_LIMIT = 2**25
_DEFAULT_STEPS = 4 * 10**9
_NO_LIMIT = 2**64 - 1
_MOST_HEAPS = 2**32 - 2
#: Below this the compiler can prove that a rule is an octal game.
_WORD = 2**62


@dataclasses.dataclass
class _Values:
    """The Grundy values that have been computed, and their period once it is proved."""

    heaps: _core.Heaps
    period: Period | None = None


class HeapSequence(Method):
    name, cost = "period", 10
    title = "the sequence of Grundy values, with its period"

    def __init__(self, rule: Rule, kept: Kept, native: Native) -> None:
        super().__init__(rule, kept)
        self._native = native
        self._is_declared = bool(rule.declared.heaps and not rule.user_functions)
        self.forget_rule()

    def forget_rule(self) -> None:
        self._known_rules = self.rule.declared.heaps if self._is_declared else None
        self._least_heap, self._is_unread = 0, not self._is_declared

    @property
    def _rules(self) -> HeapRules:
        if self._known_rules is None:
            if self.rule.declared.heaps:
                self.require_declared_moves()
            raise Unsuited("the rule has not been proved to be an octal or a subtraction game")
        return self._known_rules

    @property
    def _may_repeat(self) -> bool:
        return not self._rules.unequal and self.rule.options.theorem

    @property
    def _values(self) -> _Values:
        # Another thread may have been extending the values at a fork.
        key, kept = (self.name, os.getpid()), self.kept.others
        if key not in kept or kept[key][0] is not self._rules:
            none, one, two = ([min(take, _WORD) for take in takes] for takes in self._rules[:3])
            heaps = _core.Heaps((none, one, two, *self._rules[3:]))
            kept[key] = self._rules, _Values(heaps)
        values: _Values = kept[key][1]
        return values

    def check(self, question: Question, position: Position) -> None:
        self._rules  # noqa: B018
        self.require_normal_play(question, knows_grundy=True)
        least = self._least_heap
        if not (self._is_declared or (type(position) is int and least <= position < _WORD)):
            raise Declined(f"it is proved only for heaps from {least} to 2**62")

    def describe(self) -> str:
        method = " by the method of rare and common values" * bool(self._rules.leave_two)
        words = f"The Grundy values of heaps 0, 1, 2 and so on are computed in Rust{method}."
        if (proved := self._values.period) and self._may_repeat:
            period, start = proved.period, proved.preperiod
            return f"{words} They are proved to repeat with period {period:,} from heap {start:,}."
        return words + " That stops as soon as the periodicity theorem applies." * self._may_repeat

    def period(self, limit: int | None, job: Job) -> Period | None:
        if self._known_rules is None:
            self._prove_rules(job)
        if self._rules.unequal:
            return None  # No theorem could prove one.
        length = DEFAULT_LIMIT if limit is None else limit
        steps = _DEFAULT_STEPS if limit is None else _NO_LIMIT
        values = self._values
        _extend(values, min(length, _MOST_HEAPS), True, steps, job)
        call_core(values.heaps.search_period, job)
        proof_length = _extend(values, 0, True, steps, job)[1]
        if values.period is None or (limit is not None and proof_length > limit):
            return None
        return Period(values.period.period, max(values.period.preperiod, self._least_heap))

    def prove(self, position: Position, limit: int, job: Job) -> bool:
        """Whether so many heaps prove a period, from which it then answers."""
        options = self.rule.options
        is_new = self._known_rules is None and type(position) is int and position < _WORD
        if not (is_new and options.theorem) or options.misere or options.compile is False:
            return False
        with contextlib.suppress(ValueError, LimitError):
            if self.period(limit, job):
                return True
        self._known_rules = None
        return False

    def _read_rules(self, job: Job) -> bool:
        if self.rule.options.scoring:
            return False
        found = call_core(self._native.codes.for_integers(0).native.heap_rules, job)
        if found:
            (none, one, two, unequal, too_small, first), self._least_heap = found
            takes = tuple(none), tuple(one), tuple(two)
            self._known_rules = HeapRules(*takes, unequal, too_small, tuple(first))
        return found is not None

    def _read_if_it_splits(self, position: Position, job: Job) -> None:
        """Other rules are read only for `period`, since the core sweeps them as quickly."""
        if self._is_unread and type(position) is int:
            options = self.rule.options
            with contextlib.suppress(Declined):
                may_read = options.compile is not False and not options.misere
                if (
                    may_read
                    and self._known_rules is None
                    and self._native.codes.for_integers(0).native.splits
                ):
                    self._read_rules(job)
            self._is_unread = False

    def _prove_rules(self, job: Job) -> None:
        try:
            if self._read_rules(job):
                return
            if self.rule.declared.heaps:
                self.require_declared_moves()
            why = "its rule was not proved to be one"
        except Declined as declined:
            why = str(declined)
        raise ValueError(f"{NOT_A_HEAP_GAME}, and {why}")

    def _reaching(self, heap: int, job: Job) -> tuple[_core.Heaps, Period | None]:
        """The sequence as far as this heap, or with a period to stand for the rest."""
        values = self._values
        if heap < min(job.memory // 6, _MOST_HEAPS):
            known, _ = _extend(values, heap + 1, self._may_repeat, _NO_LIMIT, job)
            return values.heaps, None if known > heap else values.period
        uses_theorem = self.rule.options.theorem
        reason = "no theorem gives this game a period" if uses_theorem else "theorem=False"
        if self._may_repeat:
            known, _ = _extend(values, DEFAULT_LIMIT, True, _DEFAULT_STEPS, job)
            if values.period:
                return values.heaps, values.period
            reason = f"the first {known:,} prove no period; game.period(limit=...) looks further"
        raise LimitError(
            f"a heap of {brief(heap)} needs the Grundy value of every smaller one, which is past "
            f"{job.describe_memory()} or the limit of {_MOST_HEAPS:,} heaps, and {reason}"
        )

    def ask(self, question: Question, position: Any, job: Job) -> int:
        self._read_if_it_splits(position, job)
        self.check(question, position)
        heaps, period = self._reaching(position, job)
        if period and position >= period.preperiod:
            position = period.preperiod + (position - period.preperiod) % period.period
        return question.of_grundy(call_core(lambda core_job: heaps.value(position, core_job), job))

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        for sample in batch.samples:
            self._read_if_it_splits(sample, job)
            self.check(table.question, sample)
        cells = batch.columns(lambda heap: [heap])
        if cells is None or (grid := cells.grid()) is None:
            return super().fill(batch, table, job)
        (axis,) = cells.values
        ends = (axis[0], axis[-1]) if isinstance(axis, range) else (np.min(axis), np.max(axis))
        for end in ends:
            self.check(table.question, int(end))
        heaps, _ = self._reaching(max(*map(int, ends), 0), job)
        asked = table.question.name, grid, table.for_core()
        call_core(lambda core_job: heaps.table(*asked, core_job), job, table.first)

    def _run_of(self, first: int, step: int, count: int, job: Job) -> NDArray[np.int64]:
        heaps, period = self._reaching(max(first, first + step * (count - 1)), job)
        if period and first > _WORD:
            first -= (first - _WORD) // period.period * period.period
        values = np.empty(count, np.int64)
        grid: Any = [count], [(first, step, [1])]
        call_core(lambda core_job: heaps.table(GRUNDY.name, grid, (values, None), core_job), job)
        return values

    def moves_to(self, position: Any, value: int, most: int | None, job: Job) -> Iterator[Position]:
        self.check(GRUNDY, position)
        if not self._is_declared:
            raise Declined("it does not know the order of the rule's moves")
        return self._moves_to(position, value, most, job)

    def _moves_to(self, heap: int, value: int, most: int | None, job: Job) -> Iterator[Position]:
        none, one, two = map(frozenset, self._rules[:3])
        for take in sorted(none | one | two):
            rest = heap - take
            if rest == 0 == value and take in none:
                yield 0
            if rest > 0 and take in one and self.ask(GRUNDY, rest, job) == value:
                yield rest
            if rest > 1 and take in two:
                yield from (Sum(side, rest - side) for side in self._sides(rest, value, most, job))

    def _sides(self, rest: int, value: int, most: int | None, job: Job) -> Iterator[int]:
        """The smaller sides of the splits that have the value."""
        half = (rest - self._rules.unequal) // 2
        period = self._reaching(rest, job)[1]
        # Once both sides are in the period, the values of the splits repeat too.
        end = min(half, period.preperiod + period.period) if period else half
        repeating = []
        for first in range(1, end + 1, 1 << 16):
            count = min(1 << 16, end + 1 - first)
            sums = self._run_of(first, 1, count, job) ^ self._run_of(rest - first, -1, count, job)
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

    def line_size(self, position: Any) -> int:
        self.check(WINS, position)
        rules = self._rules
        takes, slack = (*rules.leave_one, *rules.leave_two), rules.too_small + len(rules.first)
        return int(position // (2 * (max(takes) + slack) + 3)) if takes else 0


def _extend(
    values: _Values, length: int, until_periodic: bool, steps: int, job: Job
) -> tuple[int, int]:
    """How many values are then known, and how many of them prove a period, or 0."""
    known, found = call_core(
        lambda core_job: values.heaps.extend(length, until_periodic, steps, core_job), job
    )
    if found:
        values.period = Period(period=found[1], preperiod=found[0])
    return known, found[2] if found else 0
