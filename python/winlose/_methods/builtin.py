"""The games that are written in Rust: their searches and, apart from those, their theorems."""

import abc
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

from winlose._model.position import Position
from winlose._model.question import GRUNDY, WINS, Question
from winlose._model.table import Table
from winlose._rule.domain import CoreNumbers
from winlose._rule.rule import Rule

from .batch import Batch
from .job import CoreJob, Job
from .kept import Kept
from .method import Method
from .stops import call_core
from .theorem import Theorem

if TYPE_CHECKING:
    from winlose._core import _Grid

T = TypeVar("T")


class _InCore(Method):
    def __init__(self, rule: Rule, kept: Kept) -> None:
        super().__init__(rule, kept)
        assert rule.declared.core and isinstance(rule.domain, CoreNumbers)
        self._core, self._domain = rule.declared.core, rule.domain

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        self.check(table.question, batch.samples[0])
        cells = batch.columns(self._domain.numbers)
        if grid := cells and cells.grid():
            return self._fill_grid(grid, table, job)
        super().fill(batch, table, job)

    @abc.abstractmethod
    def _fill_grid(self, grid: "_Grid", table: Table, job: Job) -> None: ...


class BuiltinSearch(_InCore):
    name, cost = "builtin", 100
    title = "the built-in search"

    def check(self, question: Question, position: Position) -> None:
        self.require_declared_moves()

    def describe(self) -> str:
        return "The answer comes from a search over the rules alone, in Rust."

    def ask(self, question: Question, position: Position, job: Job) -> int | None:
        self.check(question, position)
        asked = question.name, self.rule.options.misere, self._domain.numbers(position)
        return self._run(lambda solved, core_job: self._core.search(*asked, solved, core_job), job)

    def _fill_grid(self, grid: "_Grid", table: Table, job: Job) -> None:
        asked = table.question.name, self.rule.options.misere, grid, table.for_core()
        self._run(lambda *core: self._core.search_table(*asked, *core), job, table.first)

    def _run(self, work: Callable[..., T], job: Job, first_cell: int = 0) -> T:
        return self.kept.run(work, job, self.name, first_cell, self._domain.position)


class BuiltinTheorem(Theorem, _InCore):
    def ask(self, question: Question, position: Position, job: Job) -> int:
        self.check(question, position)
        at = self._domain.numbers(position)
        return self._run(lambda core_job: self._core.theorem(question.name, at, core_job), job)

    def _fill_grid(self, grid: "_Grid", table: Table, job: Job) -> None:
        asked = table.question.name, grid, table.for_core()
        self._run(lambda core_job: self._core.theorem_table(*asked, core_job), job, table.first)

    def moves_to(
        self, position: Position, value: int, most: int | None, job: Job
    ) -> Iterator[Position]:
        self.check(GRUNDY if value else WINS, position)
        core, at = self._core, self._domain.numbers(position)
        if most is None:
            moves = iter([self._run(lambda core_job: core.winning_move(at, core_job), job)])
        else:
            moves = self._run(lambda core_job: core.winning_moves(at, most, core_job), job)
        return map(self._domain.position, moves)

    def line_size(self, position: Position) -> int:
        self.check(WINS, position)
        return self._core.line_size(self._domain.numbers(position))

    def _run(self, work: Callable[[CoreJob], T], job: Job, first_cell: int = 0) -> T:
        return call_core(work, job, first_cell, self._domain.position)
