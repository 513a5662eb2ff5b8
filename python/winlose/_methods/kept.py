"""What a game has solved, and its share of the memory."""

import weakref
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from winlose import _core

from .job import CoreJob, Job, OnDeepLine
from .stops import AsPosition, OutOfMemory, call_core

T = TypeVar("T")
_ALL: "weakref.WeakValueDictionary[int, Kept]" = weakref.WeakValueDictionary()


class Kept:
    def __init__(self) -> None:
        #: Finds solved positions in the stores that methods have opened to it.
        self.recall = _core.Recall(np.integer)
        self.clear()
        _ALL[id(self)] = self

    def clear(self) -> None:
        self.recall.close()
        #: A store for each way of making keys of positions.
        self.stores: dict[Hashable, _core.Solved] = defaultdict(_core.Solved)
        #: What methods that use no store have computed, under keys of their own.
        self.others: dict[Hashable, Any] = {}

    def run(
        self,
        work: Callable[[_core.Solved, CoreJob], T],
        job: Job,
        store: Hashable = None,
        first_cell: int = 0,
        as_position: AsPosition | None = None,
        on_deep_line: OnDeepLine = None,
    ) -> T:
        """Calls the core with a store. If memory runs out, it starts again with nothing kept."""
        held = sum([solved.bytes for solved in list(self.stores.values())])
        if _core.bytes_held_by_all() - held > job.memory // 2 and job.has_default_memory:
            # Each game may fill half of the machine, so the others make way.
            for other in [ref() for ref in _ALL.valuerefs()]:
                if other is not None and other is not self:
                    other.clear()
        try:
            return call_core(
                lambda core_job: work(self.stores[store], core_job),
                job,
                first_cell,
                as_position,
                held,
                on_deep_line,
            )
        except OutOfMemory as stop:
            self.recall.close()
            self.stores.clear()
            error = stop.error
        if held:
            return self.run(work, job, store, first_cell, as_position, on_deep_line)
        raise error
