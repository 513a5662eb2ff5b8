"""Wins, outcomes, Grundy values and remoteness, for one position or a table."""

from collections.abc import Sequence
from typing import Any

from winlose._methods.engine import Engine
from winlose._methods.job import Job
from winlose._methods.stops import TimedSum
from winlose._model.cells import Cells
from winlose._model.outcome import Outcome
from winlose._model.sum import Sum
from winlose._model.table import IMPOSSIBLE, Gap, Table

from .play import Player, undecided
from .positions import Positions, is_sum

_SCALARS: dict[str, Any] = {"wins": bool, "outcome": Outcome, "grundy": int, "remoteness": int}
_NOUNS = {"wins": "who wins", "grundy": "the Grundy value"}


class _StartsWithSum(Exception):
    """`start` returned a sum, which engines do not take."""


class Answers:
    """Answers one question, on behalf of one job."""

    def __init__(self, question: str, engine: Engine, positions: Positions, job: Job) -> None:
        self._question = question
        self._engine, self._positions, self._job = engine, positions, job
        self._player = Player(engine, job)

    def to(self, given: Sequence[Any], masked: bool) -> Any:
        if is_sum(given):
            position = self._positions.of_sum(given[0])
        else:
            cells = self._positions.cells(given)
            if cells.shape:
                return self.table(cells, masked).result()
            position = self._positions.of_cell(cells.values)
        if not masked:
            return self._scalar(position)
        table = Table(self._question, (), True, self._job)
        self._put(table, 0, position)
        return table.result()

    def _scalar(self, position: Any, hint: str = "") -> Any:
        answer = self._player.answer(self._question, self._positions.possible(position, hint))
        if answer is None:
            raise undecided(_NOUNS.get(self._question, f"the {self._question}"), position)
        return _SCALARS[self._question](answer)

    def _put(self, table: Table, cell: int, position: Any) -> None:
        if self._positions.impossibility(position):
            table.put(cell, None, IMPOSSIBLE)
        else:
            table.put(cell, self._player.answer(self._question, position))

    def table(self, cells: Cells, masked: bool) -> Table:
        table = Table(self._question, cells.shape, masked, self._job)
        try:
            self._fill(cells, table)
        except Gap as gap:
            cell = gap.args[0]
        else:
            return table
        # The one position's own error says what is wrong with it.
        position = self._positions.of_cell(cells.at(cell))
        self._scalar(position, "; ask with masked=True to leave such cells out")
        raise ValueError("the game's functions gave different answers for the same position")

    def _fill(self, cells: Cells, table: Table) -> None:
        question, engine, job = self._question, self._engine, self._job
        try:
            if cells.shape and engine.options.start is None:
                return engine.fill(question, cells, table, job)
            return engine.fill_from(question, map(self._whole, cells), table, job)
        except (_StartsWithSum, TimedSum):
            pass
        for job.cells_done, coordinates in enumerate(cells):
            self._put(table, job.cells_done, self._positions.of_cell(coordinates))
            job.report()

    def _whole(self, coordinates: tuple[Any, ...]) -> Any:
        position = self._positions.of_cell(coordinates)
        if type(position) is Sum:
            raise _StartsWithSum
        return position
