"""Sweeps for a game that is written in Rust, by way of the same rule in Python."""

import dataclasses
import functools
import math

from winlose import _core
from winlose._compile.program import leaves
from winlose._model.cells import Box
from winlose._model.position import Position
from winlose._model.question import Question
from winlose._model.table import Table
from winlose._rule.declaration import Declaration
from winlose._rule.rule import Rule

from .batch import Batch
from .job import Job
from .method import Method
from .native import Native
from .stops import Declined, Unsuited

#: The game's own search answers this many cells in the time that compiling takes.
_SMALL = 20_000
#: And one cell in the time of a sweep of this many: for who wins, and for other values.
_BITS, _WORDS = 2048, 64


class Twin(Method):
    """The twin is compiled as a user's rule is. Sparse questions are left to the game's search."""

    name, cost = "twin", 50
    title = "solving a whole table"

    @functools.cached_property
    def _native(self) -> Native:
        declared, options = self.rule.declared, self.rule.options
        assert declared.twin
        twin = Declaration(declared.twin, self.rule.name, floor=0)
        options = dataclasses.replace(options, compile=None, key=None)
        return Native(Rule(twin, options), self.kept)

    def check(self, question: Question, position: Position) -> None:
        raise Unsuited("a search costs less")

    def describe(self) -> str:
        return "The answer comes from the rules alone, compiled to native code."

    def ask(self, question: Question, position: Position, job: Job) -> int | None:
        # A value that reads every move takes a search quadratic time in the length of a ray.
        least, most = sorted(heaps := leaves(position))
        ray = most // (least + 1)
        if question.loss_and_win or not max(least**2, 1024) < ray <= _core.MAX_MOVES:
            raise Unsuited("a search costs less")
        self._require_room(question, [(0, heap) for heap in heaps], job)
        return self._native.ask(question, position, job)

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        cells, question = batch.columns(tuple), table.question
        if not cells or cells.count < _SMALL:
            raise Unsuited("a search costs less")
        area = self._require_room(question, cells.bounds(), job)
        if area > cells.count * (_BITS if question.loss_and_win else _WORDS):
            raise Declined("a search costs less")
        self._native.fill(batch, table, job)

    def _require_room(self, question: Question, box: Box, job: Job) -> int:
        """Gives the number of cells from the origin to the far corner."""
        self.require_declared_moves()
        area = math.prod(max(high, 0) - min(low, 0) + 1 for low, high in box)
        if (area // 4 if question.loss_and_win else 8 * area) > job.bytes_left():
            raise Declined("its table would not fit in memory")
        return area
