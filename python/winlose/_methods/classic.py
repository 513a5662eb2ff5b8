"""The engines that try a shortcut before they search."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from winlose import _core
from winlose._model.cells import Cells, as_columns, is_axis
from winlose._model.period import Period
from winlose._model.table import Table
from winlose._model.text import brief
from winlose._rule.options import Function, Options
from winlose._rule.signature import Signature

from .cpython import InterpretedEngine
from .engine import NOT_A_HEAP_GAME, Engine
from .job import Job
from .native import CompiledEngine
from .period import HeapRules, HeapSequence
from .shortcut import ClassicRule, Shortcut, loss_and_win

#: The heaps for which the compiler proves that a rule is a subtraction game.
_PROVED_HEAPS = range(2**62)


class ShortcutEngine(CompiledEngine):
    """For users' rules. One that `period` has found to be a subtraction game gains a shortcut."""

    _shortcut: Shortcut | None = None

    def _take_snapshot(self) -> None:
        super()._take_snapshot()
        self._shortcut = self._own_shortcut()

    def _own_shortcut(self) -> Shortcut | None:
        return None

    def clear(self) -> None:
        super().clear()
        if self._shortcut:
            self._shortcut.clear()

    def _shortcut_for(self, question: str, position: Any) -> Shortcut | None:
        shortcut = self._shortcut
        return (
            shortcut if shortcut and shortcut.answers(question) and self._takes(position) else None
        )

    def _takes(self, position: Any) -> bool:
        """Whether the shortcut knows the position."""
        return type(position) is int and position in _PROVED_HEAPS

    def ask(self, question: str, position: Any, job: Job) -> int | None:
        shortcut = self._shortcut_for(question, position)
        if shortcut is None:
            return super().ask(question, position, job)
        value = shortcut.value(position, job)
        return value if question == "grundy" else loss_and_win(question)[value != 0]

    def fill(self, question: str, cells: Cells, table: Table, job: Job) -> None:
        shortcut = self._shortcut
        if not (shortcut and shortcut.answers(question) and cells.count and self._takes_all(cells)):
            super().fill(question, cells, table, job)
        elif not shortcut.fill(question, cells, table, job):
            self.fill_from(question, self._positions(cells), table, job, self._ask_each)

    def _takes_all(self, cells: Cells) -> bool:
        (axis,) = cells.values
        if isinstance(axis, range):
            return self._takes(axis[0]) and self._takes(axis[-1])
        ends = (int(axis.min()), int(axis.max())) if is_axis(axis) else (axis,)
        return all(map(self._takes, ends))

    def _ask_each(self, question: str, positions: Sequence[Any], table: Table, job: Job) -> None:
        Engine._fill_chunk(self, question, positions, table, job)

    def moves_to(
        self, position: Any, value: int, most: int | None, job: Job
    ) -> Iterator[Any] | None:
        shortcut = self._shortcut_for("grundy" if value else "wins", position)
        return (
            shortcut.moves_to(position, value, most, job)
            if shortcut and self._keeps_order
            else None
        )

    #: The shortcut lists moves in the rule's own order.
    _keeps_order = False

    def line_size(self, position: Any) -> int:
        shortcut = self._shortcut_for("wins", position)
        return shortcut.line_size(position) if shortcut else 0

    def period(self, limit: int | None, job: Job) -> Period | None:
        if not isinstance(self._shortcut, HeapSequence):
            if not self.signature.bare:
                return super().period(limit, job)
            native = self._native(0)[1]
            takes = (
                None
                if isinstance(native, str)
                else self._run(lambda _, b: native.subtraction_set(b), job)
            )
            if takes is None:
                why = native if isinstance(native, str) else self._why_unproved()
                raise ValueError(f"{NOT_A_HEAP_GAME}, and {why}")
            self._shortcut = HeapSequence(
                HeapRules(tuple(takes), tuple(takes)), self.options.theorem
            )
        return self._shortcut.period(limit, job)

    def _why_unproved(self) -> str:
        return "its rule was not proved to be one"

    def explain(self) -> str:
        search = (InterpretedEngine if self.options.compile is False else CompiledEngine).explain(
            self
        )
        if not self._shortcut:
            return search
        return f"{self._shortcut.explain()}\nOther questions need a search. {search}"


class ClassicEngine(ShortcutEngine):
    _keeps_order = True

    def __init__(self, rule: ClassicRule, signature: Signature, options: Options) -> None:
        is_as_proved = not (options.misere or options.valid or options.bound)
        self._classic, self._is_as_proved = rule, is_as_proved
        valid = _from_floor(rule.floor, options.valid)
        super().__init__(rule.moves, signature, dataclasses.replace(options, valid=valid))

    def _own_shortcut(self) -> Shortcut | None:
        return self._classic.shortcut(self.options) if self._is_as_proved else None

    def begin(self) -> None:
        # Without a user's function in it, nothing that the game reads can change.
        if self._snapshot is None or not self._is_as_proved:
            super().begin()

    def end(self) -> None:
        if not self._is_as_proved:
            super().end()

    def _takes(self, position: Any) -> bool:
        return self._is_as_proved or super()._takes(position)

    def _takes_all(self, cells: Cells) -> bool:
        return self._is_as_proved or super()._takes_all(cells)

    def _run(self, work: Callable[..., Any], job: Job, *rest: Any, **named: Any) -> Any:
        def worded(*core: Any) -> Any:
            try:
                return work(*core)
            except _core.Stopped as stop:
                if stop.args[0] not in ("misere", "timed sum"):
                    raise
            raise ValueError(
                f"{self._classic.name} splits heaps into sums, and sums and Grundy values need "
                "normal play, but this game is misère. Write a rule with wl.game whose position "
                "is the sorted tuple of all the heaps"
            )

        is_refused = self.options.misere and self._classic.splits
        return super()._run(worded if is_refused else work, job, *rest, **named)

    def _why_unproved(self) -> str:
        return "valid= or bound= may have changed its moves"

    def explain(self) -> str:
        if self._is_as_proved or self._shortcut:
            return super().explain()
        return f"With misere, valid or bound, every answer needs a search. {super().explain()}"

    def accept(self, position: Any) -> Any:
        coordinates = self.signature.coordinates(position)
        for name, value in zip(
            self.signature.first_names(len(coordinates)), coordinates, strict=True
        ):
            if not isinstance(value, int):
                mend = ""
                if isinstance(value, tuple):
                    several = f"; for several heaps write wl.Sum(*{brief(value)})"
                    mend = several if self.signature.bare else "; unpack a tuple with *"
                raise TypeError(f"coordinate {name} must be an integer, not {brief(value)}{mend}")
        return self.signature.position(tuple(map(int, coordinates)))

    def fault(self, position: Any) -> str | None:
        coordinates, floor = self.signature.coordinates(position), self._classic.floor
        for name, value in zip(
            self.signature.first_names(len(coordinates)), coordinates, strict=True
        ):
            if value < floor:
                return f"{name} is below {floor}" if floor else f"{name} is negative"
        return None if self._is_as_proved else super().fault(position)

    def _natively(self, position: Any, job: Job, *rest: Any) -> Any:
        return (
            NotImplemented
            if self.options.compile is False
            else super()._natively(position, job, *rest)
        )

    def fill(self, question: str, cells: Cells, table: Table, job: Job) -> None:
        self.accept(self.signature.position(tuple(0 if is_axis(v) else v for v in cells.values)))
        super().fill(question, cells, table, job)

    def _fill_chunk(self, question: str, positions: Sequence[Any], table: Table, job: Job) -> None:
        shortcut = self._shortcut_for(question, positions[0])
        if shortcut is None or not (self._is_as_proved or all(map(self._takes, positions))):
            return super()._fill_chunk(question, positions, table, job)
        cells = as_columns(list(map(self.signature.coordinates, positions)))
        job.cells_done = 0
        if cells is None or not shortcut.fill(question, cells, table, job):
            self._ask_each(question, positions, table, job)


def _from_floor(floor: int, valid: Function | None) -> Function:
    if valid is None:
        return lambda *heaps: all(heap >= floor for heap in heaps)
    return lambda *heaps: all(heap >= floor for heap in heaps) and valid(*heaps)
