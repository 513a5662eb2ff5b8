"""What every way of answering has in common."""

import abc
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from winlose._model.position import Position
from winlose._model.question import Question
from winlose._model.table import IMPOSSIBLE, Table
from winlose._rule.rule import Rule

from .batch import Batch
from .job import Job
from .kept import Kept
from .stops import Declined

NO_SCORES = "it takes no scores"


class Method(abc.ABC):
    """It answers, or raises `Declined` with the reason. Its positions are never sums."""

    name: ClassVar[str]
    #: What `explain()` calls it when it is passed over.
    title: ClassVar[str]
    #: Roughly the nanoseconds that a position of a table takes. The cheapest is tried first.
    cost: ClassVar[int]

    def __init__(self, rule: Rule, kept: Kept) -> None:
        self.rule, self.kept = rule, kept

    @abc.abstractmethod
    def check(self, question: Question, position: Position) -> None:
        """Declines what it can tell, without solving anything, that it cannot answer."""

    @abc.abstractmethod
    def describe(self) -> str: ...

    @abc.abstractmethod
    def ask(self, question: Question, position: Position, job: Job) -> int | None:
        """The answer for a possible position, or None if it is undecided."""

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        """Answers the table's question for each position, possible or not."""
        for cell, position in enumerate(batch):
            if self.rule.fault(position):
                table.put(cell, None, IMPOSSIBLE)
            else:
                table.put(cell, self.ask(table.question, position, job))
            job.cells_done = table.first + cell
            job.report()

    def losing(self, batch: Batch, job: Job) -> NDArray[np.int64]:
        """The numbers of the losing cells among those that ranges span, found with no table."""
        raise Declined("it must fill a table")

    def moves_to(
        self, position: Position, value: int, most: int | None, job: Job
    ) -> Iterator[Position]:
        """The moves to a Grundy value that has some, in the rule's order.

        Far more than `most` are refused at once. With None, only the first will be read.
        """
        raise Declined("it must ask about every move")

    def line_size(self, position: Position) -> int:
        """A lower bound on the count of numbers in the line of best moves."""
        raise Declined("it must play the line out")

    def forget_rule(self) -> None:  # noqa: B027
        """Drops what it has learnt of the rule, which has been edited."""

    def asked(self, question: Question) -> tuple[str, bool]:
        """The question as the core takes it, with whether play is misère."""
        return question.in_core(self.rule.options.scoring), self.rule.options.misere

    def require_declared_moves(self) -> None:
        if self.rule.options.valid or self.rule.options.bound:
            raise Declined("valid= or bound= may have changed the moves")

    def require_normal_play(self, question: Question, knows_grundy: bool) -> None:
        """For a method that knows just who wins in normal play, or else Grundy values."""
        if self.rule.options.misere:
            raise Declined("it is for normal play, not misère")
        if self.rule.options.scoring:
            raise Declined(NO_SCORES)
        if not (question.follows_from_grundy if knows_grundy else question.loss_and_win):
            raise Declined(f"it says nothing of {question.noun}")
