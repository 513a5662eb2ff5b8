"""One question's budget of memory and threads, its progress bar, and its route."""

import functools
import math
import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from winlose import _core
from winlose._model.deadline import check_deadline
from winlose._model.errors import LimitError
from winlose._model.question import Question
from winlose._model.table import Table
from winlose._model.text import brief, size
from winlose._rule.rule import Rule

from .machine import default_memory
from .worker import task_memory

#: For a method's name and whether it ran: what the core did, or why the method did not run.
Route = dict[tuple[str, bool], str]
#: The entries of a route, then the numbers of the yields that kept a table slow.
Steps = list[tuple[str, bool, str] | int]
#: Hears of the ends of a deep line of play, as integers, and of its length.
OnDeepLine = Callable[[list[list[int]], int], None] | None
#: Memory, threads, whom to report to, the method that is forced, and where to put the route.
CoreJob = tuple[int, int, Callable[[int, int, float], None], str | None, Steps, OnDeepLine]

#: Seconds before a progress bar appears, by the option `progress`.
_DELAYS = {None: 1.0, True: 0.0, False: math.inf}
_cores = functools.cache(_core.cores)


class Job:
    """It is made for every question, so what a quick one does not need is worked out late."""

    #: The cells of the table, and how many were finished by earlier calls of the core.
    cells = cells_done = 0
    #: Called once the work has passed a second.
    on_slow: Callable[[], None] | None = None
    #: Called once the work has taken so many seconds. It may raise, to end the work.
    alarm: tuple[float, Callable[[], None]] | None = None
    #: One search ends in `TimeoutError` once it is seen to have read more moves than this.
    most_moves = math.inf
    #: Bytes of the budget that the answer itself takes.
    reserved = 0
    _memory = _moves = 0
    _is_task = False
    _bar: Any = None

    def __init__(self, rule: Rule, question: Question | None, forced: str | None) -> None:
        #: What the user asked, if it was a value.
        self.question = question
        self.route = Route()
        #: The yields, by their numbers in the IR, whose moves a sweep had to read one by one.
        self.slow_yields: list[int] = []
        self._options, self._forced, self._label = rule.options, forced, rule.name
        self._started = time.monotonic()
        self._next_report = self._started + _DELAYS[rule.options.progress]

    @property
    def memory(self) -> int:
        if not self._memory:
            share = task_memory()
            self._is_task = share is not None
            self._memory = self._options.memory or min(default_memory(), share or 2**62)
        return self._memory

    @property
    def has_default_memory(self) -> bool:
        return self._options.memory is None

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def for_core(self, steps: Steps, held: int = 0, on_deep_line: OnDeepLine = None) -> CoreJob:
        """The job as the Rust core takes it, when `held` bytes are in use already."""
        memory = max(self.bytes_left() - held, 0)
        # Dask runs a task on every core already.
        threads = self._options.threads or (1 if self._is_task else _cores())
        return memory, threads, self.report, self._forced, steps, on_deep_line

    def bytes_left(self) -> int:
        """Of the budget, once the answer has its share."""
        return self.memory - self.reserved

    def describe_memory(self) -> str:
        budget = f"the memory budget of {size(self.memory)}"
        origin = "one Dask task's share" if self._is_task else "half of what this process may use"
        return f"{budget} ({origin})" if self.has_default_memory else budget

    def new_table(self, question: Question, shape: tuple[int, ...], masked: bool) -> Table:
        """The table for the answer, which comes out of the budget."""
        needed = (np.dtype(question.dtype).itemsize + masked) * max(math.prod(shape), 1)
        reason = f"more than {self.describe_memory()}"
        if needed <= self.memory and max(shape, default=0) < 2**59:
            try:
                table = Table(question, shape, masked)
            except (MemoryError, ValueError):
                reason = "more memory than this machine gives"
            else:
                self.reserved += needed
                self.cells = table.values.size
                return table
        lengths = " × ".join(f"{n:,}" if n < 10**30 else brief(n) for n in shape)
        raise LimitError(
            f"a table of {lengths} needs {size(needed)}, {reason}; ask for less, with a step or "
            "in pieces, or raise the budget with game.using(memory=...)"
        )

    def step(self, moves: int = 1) -> None:
        """Counts moves that were read in Python."""
        self._moves += moves
        self.report()

    def report(self, cells: int = 0, moves: int = 0, swept: float = 0) -> None:
        """Hears how far the current call of the solver has come."""
        check_deadline()
        now = time.monotonic()
        if self.on_slow and now > self._started + 1:
            on_slow, self.on_slow = self.on_slow, None
            on_slow()
        if self.alarm and now > self._started + self.alarm[0]:
            ring, self.alarm = self.alarm[1], None
            ring()
        if moves > self.most_moves:
            raise TimeoutError
        if now < self._next_report:
            return
        self._next_report = now + 0.1
        if self._bar is None:
            # Nobody watches a worker's terminal.
            is_unwatched = self._options.progress is None and task_memory() is not None
            if is_unwatched or os.environ.get("TQDM_DISABLE"):
                self._next_report = math.inf
                return
            from .progress import Progress

            self._bar = Progress(self._label, self.cells, now - self._started)
        cells = min(max(self.cells_done + cells, int(swept * self.cells)), self.cells)
        self._bar.show(cells if self.cells > 1 else self._moves + moves)
