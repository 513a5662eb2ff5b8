"""One question's budget of memory and threads, and its progress bar."""

import functools
import os
import time
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from winlose import _core
from winlose._model.text import size

from .machine import default_memory

if TYPE_CHECKING:
    from .engine import Engine

_cores = functools.cache(_core.cores)


class Job:
    """Use it in a `with` block, which tells the engine of the question and takes the bar down."""

    def __init__(self, engine: "Engine", label: str) -> None:
        self._engine, options = engine, engine.options
        self.memory = options.memory or default_memory()
        self.has_default_memory = options.memory is None
        #: Bytes of the budget that the answer itself takes.
        self.reserved = 0
        #: The cells of the table, and how many were finished by earlier calls of the solver.
        self.cells = self.cells_done = 0
        #: Called once the work has passed a second.
        self.on_slow: Callable[[], None] | None = None
        #: The `time.monotonic` after which the work ends in `TimeoutError`.
        self.deadline = float("inf")
        self._threads = options.threads or _cores()
        self._label = label
        self._started = time.monotonic()
        delay = {None: 1.0, True: 0.0, False: float("inf")}[options.progress]
        # tqdm's own switch, which its notebook bars ignore.
        delay = float("inf") if os.environ.get("TQDM_DISABLE") else delay
        self._next_report = self._started + delay
        self._moves = 0
        self._bar: Any = None

    def __enter__(self) -> Self:
        self._engine.begin()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()
        self._engine.end()

    def for_core(self, held: int = 0) -> tuple[int, int, Callable[[int, int, float], None]]:
        """The job as the Rust core takes it, when `held` bytes are in use already."""
        return max(self.memory - self.reserved - held, 0), self._threads, self.report

    def describe_memory(self) -> str:
        origin = " (half of what this process may use)" if self.has_default_memory else ""
        return f"the memory budget of {size(self.memory)}{origin}"

    def step(self) -> None:
        """Counts a move that was read in Python."""
        self._moves += 1
        self.report()

    def report(self, cells: int = 0, moves: int = 0, swept: float = 0) -> None:
        """Hears how far the current call of the solver has come."""
        now = time.monotonic()
        if now > self.deadline:
            raise TimeoutError
        if self.on_slow and now > self._started + 1:
            on_slow, self.on_slow = self.on_slow, None
            on_slow()
        if now < self._next_report:
            return
        self._next_report = now + 0.1
        if self._bar is None:
            self._bar = self._open_bar()
            if not self._bar.disable:
                self._bar.start_t -= now - self._started
        cells = min(max(self.cells_done + cells, int(swept * self.cells)), self.cells)
        self._bar.n = cells if self.cells > 1 else self._moves + moves
        self._bar.refresh()

    def _open_bar(self) -> Any:
        with warnings.catch_warnings():
            # Without ipywidgets tqdm warns, then draws a text bar that serves as well.
            warnings.simplefilter("ignore")
            from tqdm.auto import tqdm

        # Its monitor thread would outlive the bar, and make a later fork unsafe.
        bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})
        total, unit = (self.cells, " positions") if self.cells > 1 else (None, " moves")
        return bar(desc=self._label, total=total, unit=unit, unit_scale=True, leave=False)
