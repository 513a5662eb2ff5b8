"""What a `Game` needs from a source of rules, and the care of what that has solved."""

import abc
import weakref
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from winlose import _core
from winlose._model.cells import Cells
from winlose._model.period import Period
from winlose._model.table import IMPOSSIBLE, Gap, Table
from winlose._rule.options import Options
from winlose._rule.signature import Signature

from .job import Job
from .stops import explain_stop

T = TypeVar("T")
NOT_A_HEAP_GAME = "period needs an octal game or a finite subtraction game, on one heap"
_ENGINES: "weakref.WeakValueDictionary[int, Engine]" = weakref.WeakValueDictionary()


class Engine(abc.ABC):
    """Its positions are whole ones, never a `Sum`. Questions are named as in the Rust core."""

    #: Positions that are listed at a time.
    chunk = 8192

    def __init__(self, signature: Signature, options: Options) -> None:
        self.signature = signature
        self.options = options
        self.clear()
        _ENGINES[id(self)] = self

    def accept(self, position: Any) -> Any:
        """The position as the rules take it, or a `TypeError`."""
        return position

    @abc.abstractmethod
    def fault(self, position: Any) -> str | None:
        """Why the position is impossible."""

    def is_beyond(self, position: Any) -> bool:
        return False

    @abc.abstractmethod
    def moves(self, position: Any) -> Iterator[Any]:
        """The possible next positions in the rule's order, without repeats."""

    @abc.abstractmethod
    def ask(self, question: str, position: Any, job: Job) -> int | None:
        """The answer for a possible position, or None if it is undecided."""

    @abc.abstractmethod
    def explain(self) -> str: ...

    def allows(self, position: Any, move: Any) -> bool | None:
        """Whether the move is legal, if that is known without reading the moves."""
        return None

    def moves_to(
        self, position: Any, value: int, most: int | None, job: Job
    ) -> Iterator[Any] | None:
        """The moves to a Grundy value, if they are known without asking about every move."""
        return None

    def winning_moves(self, position: Any, most: int, job: Job) -> Iterator[Any] | None:
        return self.moves_to(position, 0, most, job)

    def winning_move(self, position: Any, job: Job) -> Any:
        """The first of them from a winning position, or `NotImplemented`."""
        moves = self.moves_to(position, 0, None, job)
        return NotImplemented if moves is None else next(moves)

    def period(self, limit: int | None, job: Job) -> Period | None:
        raise ValueError(f"{NOT_A_HEAP_GAME}, and this game is not one")

    def line_size(self, position: Any) -> int:
        """A lower bound on the count of numbers in the line of best moves."""
        return 0

    def fill(self, question: str, cells: Cells, table: Table, job: Job) -> None:
        """Answers for cells that hold the rule's own coordinates."""
        self.fill_from(question, self._positions(cells), table, job)

    def _positions(self, cells: Cells) -> Iterator[Any]:
        return (self.accept(self.signature.position(cell)) for cell in cells)

    def fill_from(
        self,
        question: str,
        positions: Iterator[Any],
        table: Table,
        job: Job,
        fill_chunk: Callable[[str, Sequence[Any], Table, Job], None] | None = None,
    ) -> None:
        size = Engine.chunk if fill_chunk else self.chunk
        for first in range(0, table.values.size, size):
            job.cells_done = first
            chunk = list(islice(positions, size))
            (fill_chunk or self._fill_chunk)(question, chunk, table.part(first, len(chunk)), job)
            job.report()

    def _fill_chunk(self, question: str, positions: Sequence[Any], table: Table, job: Job) -> None:
        for cell, position in enumerate(positions):
            if self.fault(position):
                table.put(cell, None, IMPOSSIBLE)
            else:
                table.put(cell, self.ask(question, position, job))
            job.cells_done += 1
            job.report()

    def begin(self) -> None:  # noqa: B027
        """Called before each question."""

    def end(self) -> None:  # noqa: B027
        """Called after each question, however it ended."""

    def clear(self) -> None:
        #: What has been solved, in a store for each way of making keys of positions.
        self.stores: dict[Hashable, _core.Solved] = defaultdict(_core.Solved)

    def _run(
        self,
        work: Callable[[_core.Solved, Any], T],
        job: Job,
        first_cell: int = 0,
        store: Hashable = None,
        as_position: Callable[[Any], Any] = lambda position: position,
    ) -> T:
        """Calls the core with a store and the budget, and words its refusals."""
        held = sum(solved.bytes for solved in list(self.stores.values()))
        if job.has_default_memory and _core.bytes_held_by_all() - held > job.memory // 2:
            # Each game may fill half of the machine, so the others make way.
            for engine in [ref() for ref in _ENGINES.valuerefs()]:
                if engine is not None and engine.stores is not self.stores:
                    engine.clear()
        try:
            return work(self.stores[store], job.for_core(held))
        except _core.Stopped as stop:
            reason, *details = stop.args
        if reason == "gap":
            raise Gap(first_cell + details[0])
        if reason == "memory":
            self.stores.clear()
            if held:
                return self._run(work, job, first_cell, store, as_position)
        if reason != "refused":
            details[0] = list(map(as_position, details[0]))
        raise explain_stop(reason, tuple(details), job)
