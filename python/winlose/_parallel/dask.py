"""Questions about Dask arrays, and good manners on a worker. Dask is used only once imported."""

import contextvars
import functools
import math
import sys
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from winlose import _core
from winlose._methods.engine import Engine
from winlose._methods.job import Job
from winlose._methods.machine import default_memory
from winlose._model.table import DTYPES
from winlose._model.text import size

if TYPE_CHECKING:
    from winlose._game import Game

#: While a block of a Dask array is being answered, the bytes of that answer.
_BLOCK: contextvars.ContextVar[int | None] = contextvars.ContextVar("block", default=None)


class _TaskJob(Job):
    """Dask runs a task on every core already, and nobody watches a worker's terminal."""

    def __init__(self, engine: Engine, label: str, memory: int) -> None:
        super().__init__(engine, label)
        options = engine.options
        self.memory = options.memory or min(memory, self.memory)
        self._threads = options.threads or 1
        if options.progress is None:
            self._next_report = math.inf

    def describe_memory(self) -> str:
        origin = " (one Dask task's share)" if self.has_default_memory else ""
        return f"the memory budget of {size(self.memory)}{origin}"


def _worker() -> Any:
    """The worker whose task this thread is running, if any."""
    get_worker = getattr(sys.modules.get("distributed"), "get_worker", None)
    try:
        return get_worker and get_worker()
    except ValueError:
        return None


def job_for(engine: Engine, label: str) -> Job:
    worker, block = _worker(), _BLOCK.get()
    if worker is None and block is None:
        return Job(engine, label)
    if worker is not None and (limit := worker.memory_manager.memory_limit):
        share = limit // 2 // worker.state.nthreads
    else:
        share = default_memory() // _core.cores()
    return _TaskJob(engine, label, share + (block or 0))


def is_lazy(coordinates: Sequence[Any]) -> bool:
    kind = getattr(sys.modules.get("dask.array"), "Array", None)
    return kind is not None and any(isinstance(value, kind) for value in coordinates)


def computed(coordinates: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(value.compute() if is_lazy([value]) else value for value in coordinates)


def lazy_answer(game: "Game", question: str, given: Sequence[Any], masked: bool) -> Any:
    dask, da = sys.modules["dask"], sys.modules["dask.array"]
    checked = game._positions.cells([_stand_in(v) if is_lazy([v]) else v for v in given]).values
    if game._options.start is None:
        game._positions.of_cell(tuple(0 if isinstance(v, np.ndarray) else v for v in checked))
    arrays = {
        place: value if is_lazy([value]) else da.from_array(plain.copy(), chunks=-1)
        for place, (value, plain) in enumerate(zip(given, checked, strict=True))
        if is_lazy([value]) or isinstance(plain, np.ndarray)
    }
    values = tuple(None if place in arrays else value for place, value in enumerate(checked))
    dtype = np.dtype(DTYPES[question])
    most = dask.utils.parse_bytes(dask.config.get("array.chunk-size")) // dtype.itemsize
    split = _split(list(arrays.values()), most)

    # Pickled now, so that later changes to the rule's globals do not reach the answer.
    game_token = dask.base.tokenize(game)
    frozen = dask.delayed(game.__reduce__()[1], name=f"game-{game_token}", traverse=False)
    token = dask.base.tokenize(game_token, values, list(arrays), split, bool(masked))
    axes = tuple(range(max(array.ndim for array in split)))
    meta = np.empty((0,) * len(axes), dtype)
    with warnings.catch_warnings():
        # Dask is surprised that a row and a column make many more blocks than either has.
        warnings.simplefilter("ignore", da.PerformanceWarning)
        return da.blockwise(
            functools.partial(_answer_block, question, bool(masked), values, tuple(arrays)),
            axes,
            frozen,
            None,
            *(item for array in split for item in (array, axes[len(axes) - array.ndim :])),
            name=f"{question}-{token}",
            dtype=dtype,
            meta=np.ma.MaskedArray(meta) if masked else meta,
        )


def _stand_in(array: Any) -> Any:
    """A NumPy array of this shape and type that takes no memory, for the usual checks."""
    shape = [1 if math.isnan(length) else length for length in array.shape]
    return np.broadcast_to(np.zeros((), int if array.dtype == object else array.dtype), shape)


def _split(arrays: list[Any], most: int) -> list[Any]:
    """Cuts chunks so that a block has at most `most` cells: a small row and column span many."""
    if any(math.isnan(array.size) or not array.size for array in arrays):
        return arrays
    # Axes are counted from the end, as broadcasting does.
    longest: dict[int, int] = {}
    for array in arrays:
        for axis in range(-array.ndim, 0):
            if array.shape[axis] > 1:
                length = max(array.chunks[axis])
                longest[axis] = min(longest.get(axis, length), length)
    if math.prod(longest.values()) <= most:
        return arrays
    while math.prod(longest.values()) > max(most, 1):
        axis = max(longest, key=longest.__getitem__)
        longest[axis] = (longest[axis] + 1) // 2
    return [
        array.rechunk({axis % array.ndim: n for axis, n in longest.items() if -axis <= array.ndim})
        for array in arrays
    ]


@functools.lru_cache(maxsize=4)
def _thawed(frozen: tuple[str, bytes]) -> "Game":
    """One game for all the blocks that a process answers, so they share what is solved."""
    from .pickling import restore

    return restore(*frozen)


def _answer_block(
    question: str,
    masked: bool,
    values: tuple[Any, ...],
    places: tuple[int, ...],
    frozen: tuple[str, bytes],
    *blocks: Any,
) -> Any:
    coordinates = list(values)
    for place, block in zip(places, blocks, strict=True):
        coordinates[place] = block
    dtype = np.dtype(DTYPES[question])
    cells = math.prod(np.broadcast_shapes(*map(np.shape, blocks)))
    before = _BLOCK.set(cells * (dtype.itemsize + masked))
    try:
        return np.asanyarray(_thawed(frozen)._answer(question, coordinates, masked), dtype)
    finally:
        _BLOCK.reset(before)
