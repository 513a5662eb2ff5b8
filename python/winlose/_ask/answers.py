"""A question's answer as the user gets it, for one position or a table."""

from collections.abc import Sequence
from itertools import islice

from winlose._methods.batch import Listed, Spanned
from winlose._methods.job import Job
from winlose._methods.stops import TimedSum
from winlose._model.cells import Cells
from winlose._model.position import Position
from winlose._model.question import Question
from winlose._model.sum import is_sum
from winlose._model.table import IMPOSSIBLE, Gap, Table

from .advice import warn_of_boards
from .chooser import Chooser
from .positions import Positions
from .sums import Asker, undecided

#: Positions listed at a time. Each list is planned by itself, so long ones save work.
_CHUNK = 1 << 18


class Answers:
    """Answers one question, on behalf of one job."""

    def __init__(
        self, question: Question, chooser: Chooser, positions: Positions, job: Job
    ) -> None:
        self._question = question
        self._chooser, self._positions, self._job = chooser, positions, job
        self._asker = Asker(chooser, job)

    def to(self, given: Sequence[object], masked: bool) -> object:
        read = self._positions.read(given)
        if isinstance(read, Cells):
            return self.table(read, masked).result()
        if not masked:
            return self._scalar(read)
        table = self._job.new_table(self._question, (), masked)
        self._put(table, 0, read)
        return table.result()

    def _scalar(self, position: Position, hint: str = "") -> object:
        answer = self._asker.answer(self._question, self._positions.possible(position, hint))
        if answer is None:
            raise undecided(self._question.noun, position, can_mask=True)
        return self._question.scalar(answer)

    def _put(self, table: Table, cell: int, position: Position) -> None:
        if self._positions.impossibility(position):
            table.put(cell, None, IMPOSSIBLE)
        else:
            table.put(cell, self._asker.answer(self._question, position))

    def table(self, cells: Cells, masked: bool) -> Table:
        warn_of_boards(self._chooser.rule, cells)
        table = self._job.new_table(self._question, cells.shape, masked)
        try:
            if not self._fill_at_once(cells, table):
                for self._job.cells_done, coordinates in enumerate(cells):
                    self._put(table, self._job.cells_done, self._positions.of_cell(coordinates))
                    self._job.report()
        except Gap as gap:
            cell = gap.args[0]
        else:
            return table
        # The one position's own error says what is wrong with it.
        position = self._positions.of_cell(cells.at(cell))
        self._scalar(position, "; ask with masked=True to leave such cells out")
        raise ValueError("the game's functions gave different answers for the same position")

    def _fill_at_once(self, cells: Cells, table: Table) -> bool:
        """False if there are sums that the methods do not take."""
        chooser, job = self._chooser, self._job
        try:
            if cells.shape and cells.is_plain and chooser.rule.options.start is None:
                batch = Spanned(cells, chooser.rule)
                if cells.count:
                    chooser.fill(batch, table, job)
                return True
            positions = map(self._positions.of_cell, cells)
            for job.cells_done in range(0, cells.count, _CHUNK):
                chunk = list(islice(positions, _CHUNK))
                if any(map(is_sum, chunk)):
                    return False
                chooser.fill(Listed(chunk), table.part(job.cells_done, len(chunk)), job)
        except TimedSum:
            return False
        return True
