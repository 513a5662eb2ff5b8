"""The method for any rule: the core searches, and CPython reads the moves."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import TypeVar

from winlose import _core
from winlose._model.cells import Box
from winlose._model.errors import LimitError
from winlose._model.position import Position
from winlose._model.question import Question
from winlose._model.table import IMPOSSIBLE, Table
from winlose._rule.objects import is_mutable

from .batch import Batch
from .job import Job, OnDeepLine
from .method import Method
from .runaway import RunawayCheck

T = TypeVar("T")
#: Positions that are listed at a time.
_CHUNK = 8192


class CPython(Method):
    name, cost = "cpython", 10_000
    title = "running the rule under CPython"
    #: The version of the watch under which the kept answers were found.
    _version = 0

    def check(self, question: Question, position: Position) -> None:
        """It takes everything."""

    def describe(self) -> str:
        return "The rule runs under CPython, on one core."

    def ask(
        self, question: Question, position: Position, job: Job, store: str = name
    ) -> int | None:
        reader = self.rule.reader

        def work() -> int | None:
            asked = reader, *self.asked(question), reader.admit(position)
            return self.kept.run(
                lambda *core: _core.interpret(*asked, *core),
                job,
                store,
                on_deep_line=self._runaway_check(),
            )

        answer = self._until_sound(work)
        if store == self.name:
            self._open_store()
        return answer

    def _runaway_check(self) -> OnDeepLine:
        """The core shows only lines whose positions are an integer, or a flat tuple of them."""
        rule, length = self.rule, self.rule.reader.length
        if rule.declared.core or rule.options.key:
            return None
        return RunawayCheck(rule, (None,) * length if length else None)

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        self._until_sound(lambda: self._fill(batch, table, job))
        self._open_store()

    def _open_store(self) -> None:
        """Lets solved positions be read with no search, until the watch has doubts."""
        is_by_position = not (self.rule.declared.core or self.rule.options.key)
        if (solved := self.kept.stores.get(self.name)) and is_by_position:
            self.rule.watch.on_doubt = self.kept.recall.close_interpreted
            self.kept.recall.open_interpreted(self.rule.reader.length, solved)

    def _until_sound(self, work: Callable[[], T]) -> T:
        """Starts again whenever the rule proves to need more care than it was given."""
        watch = self.rule.watch
        while True:
            version = watch.before_search()
            if version != self._version:
                self._version = version
                self.kept.clear()
                watch.objects.forget()
            try:
                result = work()
            except BaseException as error:
                if watch.was_sound(version) or not isinstance(error, Exception):
                    if isinstance(error, LimitError):
                        error.args = (f"{error}{watch.objects.advice()}",)
                    raise
            else:
                if watch.was_sound(version):
                    return result
            finally:
                self.rule.reader.release()

    def _fill(self, batch: Batch, table: Table, job: Job) -> None:
        positions, box = iter(batch), None if self.rule.options.key else batch.box
        if any(map(is_mutable, batch.samples)):
            positions = map(self.rule.reader.admit, positions)
        for first in range(0, table.values.size, _CHUNK):
            job.cells_done = table.first + first
            chunk = list(islice(positions, _CHUNK))
            self._fill_chunk(chunk, box, table.part(first, len(chunk)), job)
            job.report()

    def _fill_chunk(
        self, positions: list[Position], box: Box | None, table: Table, job: Job
    ) -> None:
        rule = self.rule
        cells: Sequence[int] = range(len(positions))
        if rule.declared.core or rule.search_options.valid:
            faults = [rule.fault(position) for position in positions]
            if table.gaps is None and any(faults):
                # An earlier cell may be undecided, and the first gap is the one to report.
                first = next(filter(faults.__getitem__, cells))
                self._fill_chunk(positions[:first], box, table, job)
            for cell in filter(faults.__getitem__, cells):
                table.put(cell, None, IMPOSSIBLE)
            cells = [cell for cell in cells if not faults[cell]]
            positions = [positions[cell] for cell in cells]
        asked = rule.reader, *self.asked(table.question), (cells, positions, box)
        self.kept.run(
            lambda *core: _core.interpret_table(*asked, table.for_core(), *core),
            job,
            self.name,
            table.first,
            on_deep_line=self._runaway_check(),
        )
