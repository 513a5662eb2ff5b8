"""A question's share of memory inside a Dask task. Dask is used only once it is imported."""

import contextvars
import sys
from typing import Any

from winlose import _core

from .machine import default_memory

#: While a block of a Dask array is being answered, the bytes of that answer.
BLOCK: contextvars.ContextVar[int | None] = contextvars.ContextVar("block", default=None)


def _worker() -> Any:
    """The worker whose task this thread is running, if any."""
    get_worker = getattr(sys.modules.get("distributed"), "get_worker", None)
    try:
        return get_worker and get_worker()
    except ValueError:
        return None


def task_memory() -> int | None:
    """None outside a task."""
    worker, block = _worker(), BLOCK.get()
    if worker is None and block is None:
        return None
    if worker is not None and (limit := worker.memory_manager.memory_limit):
        share = int(limit) // 2 // int(worker.state.nthreads)
    else:
        share = default_memory() // _core.cores()
    return share + (block or 0)
